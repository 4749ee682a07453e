package rest

import (
	"context"
	"net/http"
	"net/url"
)

// Create writes a new file that its owner and its folder's group can read. Left to itself, a DataNode would ask for three copies.
func (h *HDFS) Create(ctx context.Context, path, copies string, content []byte) error {
	return h.change(ctx, http.MethodPut, "CREATE", path, url.Values{"permission": {"640"}, "replication": {copies}}, content)
}

// Delete removes a file, or a folder with all that it holds.
func (h *HDFS) Delete(ctx context.Context, path string) error {
	return h.change(ctx, http.MethodDelete, "DELETE", path, url.Values{"recursive": {"true"}}, nil)
}

// MakeFolder makes its parents too.
func (h *HDFS) MakeFolder(ctx context.Context, path string) error {
	return h.change(ctx, http.MethodPut, "MKDIRS", path, url.Values{}, nil)
}

// SetAccess takes the mode in octal.
func (h *HDFS) SetAccess(ctx context.Context, path, owner, group, mode string) error {
	if err := h.change(ctx, http.MethodPut, "SETPERMISSION", path, url.Values{"permission": {mode}}, nil); err != nil {
		return err
	}
	return h.change(ctx, http.MethodPut, "SETOWNER", path, url.Values{"owner": {owner}, "group": {group}}, nil)
}

// Rename gives a file or folder another path.
func (h *HDFS) Rename(ctx context.Context, from, to string) error {
	return h.change(ctx, http.MethodPut, "RENAME", from, url.Values{"destination": {to}}, nil)
}

func (h *HDFS) change(ctx context.Context, method, operation, path string, query url.Values, content []byte) error {
	body, err := h.call(ctx, method, operation, path, query, content)
	if err != nil {
		return err
	}
	return body.Close()
}
