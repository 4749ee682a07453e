package sbom

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/uuid"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/internal/term"
)

// The limits on one piece, far above what Build writes.
const (
	maxPieceSize     = 32 << 20
	maxPieceElements = 250_000
)

// OutputKind matches a document that Join wrote, and no other tool's.
var OutputKind = outfile.NewMarkedKind("an SBOM that Ferry wrote", "{", `"CycloneDX"`, `"ferry-bundle"`, `"ferry:root"`)

// ErrInBase is Join's answer to a delta that lacks some pieces.
var ErrInBase = errors.New("this delta leaves part of its SBOM to its base")

// Join writes a bundle's SBOM as one CycloneDX document. It holds one piece and the edges in memory.
func Join(w io.Writer, bundle *archive.Bundle) error {
	pieces := bundle.Release.Find(content.KindSBOM)
	if pieces == nil {
		return fault.Input("the bundle has no SBOM").Fix("build it with 'ferry-bundle build'")
	}
	for _, a := range pieces.Artifacts {
		if !bundle.Has(a.SHA256) {
			return ErrInBase
		}
	}
	head, err := encodeHead(bundle)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `%s,"components":[`, bytes.TrimSuffix(head, []byte("}\n")))
	all, separator := edges{}, "\n"
	for _, a := range pieces.Artifacts {
		var p struct {
			Components   []json.RawMessage
			Dependencies []struct {
				Ref       string
				DependsOn []string
			}
		}
		if err := readPiece(bundle, a, &p); err != nil {
			return err
		}
		for _, component := range p.Components {
			fmt.Fprintf(out, "%s%s", separator, component)
			separator = ",\n"
		}
		for _, dependency := range p.Dependencies {
			all[dependency.Ref] = append(all[dependency.Ref], dependency.DependsOn...)
		}
	}
	fmt.Fprint(out, "\n],\"dependencies\":")
	if err := json.NewEncoder(out).Encode(all.list()); err != nil {
		return err
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// encodeHead derives the serial number from the bundle's root and gives no time, so it never varies.
func encodeHead(bundle *archive.Bundle) ([]byte, error) {
	document := cdx.NewBOM()
	document.SerialNumber = uuid.NewSHA1(uuid.NameSpaceURL, []byte("ferry:"+bundle.Root)).URN()
	document.Metadata = &cdx.Metadata{
		Tools: &cdx.ToolsChoice{Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "ferry-bundle"}}},
		Component: &cdx.Component{
			BOMRef: releaseRef, Type: cdx.ComponentTypeApplication, Name: bundle.Release.Name, Version: bundle.Release.Version,
			Properties: &[]cdx.Property{{Name: "ferry:root", Value: bundle.Root}},
		},
	}
	var head bytes.Buffer
	err := cdx.NewBOMEncoder(&head, cdx.BOMFileFormatJSON).EncodeVersion(document, specVersion)
	return head.Bytes(), err
}

func readPiece(bundle *archive.Bundle, a content.Artifact, into any) error {
	if a.Size > maxPieceSize {
		return fault.Untrusted("%s is larger than %s, the limit for a piece of the SBOM", a.File, term.Bytes(maxPieceSize))
	}
	blob, err := bundle.Blob(a.SHA256)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(blob)
	if err != nil {
		return err
	}
	// Each element of a list costs memory, however short its text.
	if elements := bytes.Count(text, []byte(",")); elements > maxPieceElements {
		return fault.Untrusted("%s has more than %d values, the limit for a piece of the SBOM", a.File, maxPieceElements)
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fault.Untrusted("%s is not a piece of an SBOM: %w", a.File, err)
	}
	return nil
}
