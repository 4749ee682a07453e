package index

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// maxPageText bounds the text that pageStructure retains.
const maxPageText = 4096

// listingTitle matches the headings that index servers and directory listings give a page without files.
var listingTitle = regexp.MustCompile(`links for|index of|directory listing|simple index`)

// pageStructure detects a response with status 200 that is not a complete index page. A truncated page would
// select an older release, and an error page would pass the package's name on to the next index.
type pageStructure struct {
	hasTags, inDocument, inAnchor, endsInTag bool
	// text is what the page shows outside its links.
	text string
}

func (p *pageStructure) addToken(kind html.TokenType, tag string, raw []byte) {
	p.hasTags = p.hasTags || kind == html.StartTagToken
	switch {
	case tag == "html" || tag == "body":
		p.inDocument, p.inAnchor = kind == html.StartTagToken, false
	case tag == "a":
		p.inAnchor = kind == html.StartTagToken && bytes.Contains(bytes.ToLower(raw), []byte("href"))
	case kind == html.TextToken && !p.inAnchor && len(p.text) < maxPageText:
		p.text += strings.ToLower(strings.TrimSpace(string(raw)))
	}
}

func (p *pageStructure) validate(project string, hasLinks bool) error {
	switch {
	case !p.hasTags:
		return errors.New("the response is empty or is not HTML")
	case p.inDocument || p.inAnchor || p.endsInTag:
		return errors.New("the index page is truncated")
	case !hasLinks && strings.ReplaceAll(p.text, project, "") != "" && !listingTitle.MatchString(p.text):
		return errors.New("the response is not an index page; it may be a login or error page")
	}
	return nil
}
