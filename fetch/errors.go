package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"

	"ferry/internal/fault"
)

var (
	// ErrUnavailable marks a source that cannot be reached, refuses us or lacks what was asked for.
	// It is the only kind of failure after which another source may be tried.
	ErrUnavailable = errors.New("unavailable")
	// ErrNotFound is the ErrUnavailable of an address that holds nothing.
	ErrNotFound = Unavailable(errors.New("not found"))
	// ErrOffline is the ErrUnavailable of every request under Options.Offline.
	ErrOffline = Unavailable(errors.New("not in the cache, and --offline rules out the network"))
	// ErrMismatch marks bytes that a checksum or signature does not vouch for.
	ErrMismatch = errors.New("does not match")
)

// Unavailable makes err match ErrUnavailable, and leaves its text alone.
func Unavailable(err error) error { return &unavailableError{err} }

type unavailableError struct{ error }

func (e *unavailableError) Unwrap() error      { return e.error }
func (*unavailableError) Is(target error) bool { return target == ErrUnavailable }

// Explain turns the failure of a request into an ErrUnavailable with a remedy.
func Explain(address string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	// The library's own wrapper names the last redirect, whose query may hold a token.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	failure := fault.Failed("%s: %w", address, Unavailable(err))
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure.Fix("add your site's certificate authority to the system's store, or name its PEM file in SSL_CERT_FILE")
	}
	if errors.Is(err, errNoToken) {
		return failure.Fix("name that registry, with your own token, in pip's, uv's or Maven's settings")
	}
	if errors.Is(err, ErrOffline) {
		return failure.Fix("run once without --offline")
	}
	return failure.Fix("check the network; set HTTPS_PROXY if this machine needs a proxy, or name a mirror in the manifest")
}

func explainStatus(address string, response *http.Response) error {
	failure := fault.Failed("%s: %w", address, Unavailable(errors.New(response.Status)))
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return fault.Failed("%s: %w", address, ErrNotFound).
			Fix("check the address, version or mirror; if a pinned file was withdrawn, run 'ferry-bundle lock --upgrade'")
	case http.StatusUnauthorized, http.StatusForbidden:
		return failure.Fix("if %s needs a login, put it in ~/.netrc; a package proxy also answers so for a version that it blocks", response.Request.URL.Hostname())
	case http.StatusProxyAuthRequired:
		return failure.Fix("put the proxy's login in HTTPS_PROXY and HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT")
	}
	return failure.Fix("try again later")
}
