// Package index reads Python package indexes, and finds the ones that the user's pip and uv are set to use.
// It needs only the HTML form of the simple API (PEP 503), which every mirror serves.
package index

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"ferry/fetch"
	"ferry/internal/fault"
)

// Index is the address of a simple index. It holds no credentials.
type Index string

// Files lists those of a project's files that keep accepts. It reports whether the index has the
// project at all; an empty page, which is how a Nexus group answers for an unknown name, means no.
func (i Index) Files(ctx context.Context, client *fetch.Client, project string, keep func(name string) bool) (files []File, found bool, err error) {
	return Page(ctx, client, strings.TrimSuffix(string(i), "/")+"/"+url.PathEscape(project)+"/", keep)
}

// Page is Files for any page of links, such as the one that --find-links names.
func Page(ctx context.Context, client *fetch.Client, address string, keep func(name string) bool) (files []File, found bool, err error) {
	response, err := get(ctx, client, address, "Accept", "text/html")
	if err != nil {
		return nil, false, err
	}
	defer response.Body.Close()
	host := response.Request.URL.Hostname()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound, status == http.StatusForbidden && strings.HasSuffix(host, ".pytorch.org"):
		return nil, false, nil // PyTorch's index is a bucket, which forbids what it lacks
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return nil, false, fault.Failed("%s: %w", address, fetch.Unavailable(errors.New(response.Status))).
			Fix("if %s needs a login, put it in ~/.netrc, or in the index's address in pip's or uv's settings", host)
	case status != http.StatusOK:
		return nil, false, fetch.Explain(address, errors.New(response.Status))
	}
	body := http.MaxBytesReader(nil, response.Body, maxPageSize)
	var structure pageStructure
	err = readLinks(body, response.Request.URL, &structure, func(file File) {
		found = true
		if keep(file.Name) {
			file.URL = client.AdoptFile(fetch.PythonIndex, file.URL)
			files = append(files, file)
		}
	})
	if err != io.EOF {
		return nil, false, fetch.Explain(address, err)
	}
	if err := structure.validate(path.Base(address), found); err != nil {
		return nil, false, fault.Failed("%s: %w", address, fetch.Unavailable(err)).
			Fix("try again; if the error persists, check the index address and credentials, or clear that page from the proxy's cache")
	}
	return files, found, nil
}

func get(ctx context.Context, client *fetch.Client, address, header, value string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fetch.Explain(address, err)
	}
	request.Header.Set(header, value)
	response, err := client.HTTP().Do(request)
	if err != nil {
		return nil, fetch.Explain(address, err)
	}
	return response, nil
}
