package index

import (
	"io"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html"

	"ferry/fetch"
)

const maxPageSize = 256 << 20

// File is one distribution that an index offers.
type File struct {
	Name, URL string
	// Digest is zero if the index gives none, or only an MD5.
	Digest         fetch.Digest
	RequiresPython string
	Yanked         bool
	// HasMetadata says that the index claims to serve the wheel's METADATA by itself (PEP 658).
	HasMetadata bool
}

// FileAt describes the file that an address names, with the digest in its fragment.
func FileAt(address *url.URL) File {
	file := File{Name: path.Base(address.Path)}
	switch algorithm, hex, _ := strings.Cut(address.Fragment, "="); algorithm {
	case "sha1", "sha256", "sha512":
		file.Digest = fetch.Digest{Algorithm: algorithm, Hex: strings.ToLower(hex)}
	}
	bare := *address
	bare.Fragment, bare.RawFragment = "", ""
	file.URL = bare.String()
	return file
}

// readLinks visits each link to a file as the page arrives, and returns io.EOF at its end.
func readLinks(page io.Reader, base *url.URL, structure *pageStructure, visit func(File)) error {
	tokens := html.NewTokenizer(page)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		tag, more := tokens.TagName()
		structure.addToken(kind, string(tag), tokens.Raw())
		if !more || string(tag) != "a" && string(tag) != "base" {
			continue
		}
		isBase := string(tag) == "base"
		attributes := map[string]string{}
		for more {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			attributes[string(key)] = string(value)
		}
		address, err := base.Parse(attributes["href"])
		switch {
		case err != nil || attributes["href"] == "":
		case isBase:
			base = address
		case !strings.HasSuffix(address.Path, "/"):
			file := FileAt(address)
			file.RequiresPython = attributes["data-requires-python"]
			_, file.Yanked = attributes["data-yanked"]
			metadata := attributes["data-core-metadata"] + attributes["data-dist-info-metadata"]
			file.HasMetadata = metadata != "" && !strings.HasPrefix(metadata, "false")
			visit(file)
		}
	}
	structure.endsInTag = len(tokens.Raw()) > 0
	return tokens.Err()
}
