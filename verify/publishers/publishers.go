// Package publishers checks a bundle's files against their publishers' checksums and signatures, offline.
//
// The operator who built the bundle chose that evidence, and could have made it up. So it proves where
// a file came from only when it is a signature by a key whose fingerprint the auditor got elsewhere.
package publishers

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/evidence"
	"ferry/internal/fault"
	"ferry/internal/term"
)

// Standing says how much a piece of evidence proves.
type Standing string

// The standings of evidence. Evidence that fails has none: it is an error.
const (
	Authenticated Standing = "authenticated"
	FromOperator  Standing = "supplied by the operator"
	InBase        Standing = "not checked: the file or its evidence is in the delta's base"
)

// Finding is one checksum file or signature.
type Finding struct {
	// File and SHA256 are those of the artifact vouched for.
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
	// Type is "checksum" or "signature", and Evidence the name of that file.
	Type     string `json:"type"`
	Evidence string `json:"evidence"`
	// Algorithm is set for a checksum; Fingerprint, and the Identity that the key claims, for a signature.
	Algorithm   string   `json:"algorithm,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Identity    string   `json:"identity,omitempty"`
	Standing    Standing `json:"standing"`
}

// Result is a bundle whose digests and evidence all held.
type Result struct {
	// Recomputed counts the distinct files whose SHA-256 was computed from start to end.
	Recomputed int       `json:"recomputed"`
	Findings   []Finding `json:"findings"`
	// UnusedKeys lists the auditor's fingerprints that signed nothing here.
	UnusedKeys []string `json:"unused_keys,omitempty"`
}

// Check recomputes every digest of a verified bundle and checks all its evidence. Fingerprints are
// those that the auditor trusts, as evidence.ParseFingerprint returns them.
func Check(ctx context.Context, bundle *archive.Bundle, fingerprints []string, ui *term.UI) (*Result, error) {
	c := &checker{bundle: bundle, trusted: fingerprints, all: bundle.Release.Artifacts(), ui: ui, bar: ui.Bar("checking publishers' evidence", 0)}
	defer c.bar.Close()
	c.byDigest = make(map[string]int, len(c.all))
	for i, a := range slices.Backward(c.all) {
		c.byDigest[a.SHA256] = i
	}
	result := &Result{Findings: []Finding{}}
	var tasks []func() error
	seen := map[string]bool{}
	for _, a := range c.all {
		if !seen[a.SHA256] && bundle.Has(a.SHA256) {
			seen[a.SHA256] = true
			result.Recomputed++
			c.bar.Grow(a.Size)
			tasks = append(tasks, func() error { return c.checkDigest(ctx, a, "sha256", a.SHA256, "the bundle's index") })
		}
		if a.Evidence != nil && a.Evidence.Type != evidence.TypeKeys && !seen[a.SHA256+a.Evidence.Subject] {
			seen[a.SHA256+a.Evidence.Subject] = true
			i := len(result.Findings)
			result.Findings = append(result.Findings, Finding{SHA256: a.Evidence.Subject, Type: a.Evidence.Type, Evidence: a.File})
			tasks = append(tasks, func() error { return c.checkEvidence(ctx, a, &result.Findings[i]) })
		}
	}
	if err := runAll(tasks); err != nil {
		return nil, err
	}
	result.UnusedKeys = slices.DeleteFunc(slices.Clone(fingerprints), func(fingerprint string) bool {
		return slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Fingerprint == fingerprint })
	})
	return result, nil
}

func runAll(tasks []func() error) error {
	failures := make([]error, len(tasks))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, task := range tasks {
		group.Go(func() error { failures[i] = task(); return nil })
	}
	return errors.Join(append([]error{group.Wait()}, failures...)...)
}

// Method describes the evidence in a few words.
func (f Finding) Method() string {
	if f.Fingerprint != "" {
		return fmt.Sprintf("signature by %s %q", f.Fingerprint, f.Identity)
	}
	return strings.TrimSpace(f.Algorithm+" "+f.Type) + " in " + f.Evidence
}

func refuse(subject content.Artifact, format string, args ...any) error {
	return fault.Untrusted("%s: %w", subject.File, fmt.Errorf(format, args...)).
		Fix("do not install this bundle; ask whoever signed it where that file came from")
}
