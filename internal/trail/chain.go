package trail

import (
	"bytes"
	"fmt"
	"slices"
)

// chain is one host's copy of the log.
type chain struct {
	// links are the lines that match their digests, in the file's order.
	links   []link
	digests map[string]bool
	// flaws are what the file shows by itself.
	flaws []string
	// size is the file's, and whole that without a last line that was cut short.
	size, whole int64
	// unended marks a sound last line that lacks its line feed.
	unended bool
}

func parseChain(text []byte) *chain {
	c := &chain{digests: map[string]bool{}, size: int64(len(text))}
	var last link
	lineNumber, edited := 0, 0
	for raw := range bytes.Lines(text) {
		lineNumber++
		line, ended := bytes.CutSuffix(raw, []byte("\n"))
		l, ok := unseal(line)
		if !ok && !ended {
			break // If the line was ever whole, a head says so.
		}
		c.whole, c.unended = c.whole+int64(len(raw)), !ended
		switch {
		case !ok:
			c.flaws = append(c.flaws, fmt.Sprintf("line %d of the log was edited: it does not match its digest", lineNumber))
			edited++
			continue
		case l.Number <= last.Number:
			c.flaws = append(c.flaws, fmt.Sprintf("the log is out of order: entry %d stands after entry %d", l.Number, last.Number))
		case l.Number > last.Number+1+edited:
			c.flaws = append(c.flaws, fmt.Sprintf("%s removed or moved, before line %d of the log", span(last.Number+1, l.Number-1), lineNumber))
		case l.Number == last.Number+1 && l.Previous != last.digest:
			c.flaws = append(c.flaws, fmt.Sprintf("the chain is broken: entry %d does not follow from the one before it", l.Number))
		}
		c.links, c.digests[l.digest], edited = append(c.links, l), true, 0
		if l.Number > last.Number {
			last = l
		}
	}
	return c
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprintf("entry %d was", first)
	}
	return fmt.Sprintf("entries %d to %d were", first, last)
}

// last is the entry with the highest number, or the zero link.
func (c *chain) last() link {
	if len(c.links) == 0 {
		return link{}
	}
	return slices.MaxFunc(c.links, func(a, b link) int { return a.Number - b.Number })
}

// explain says why the chain lacks the entry that a head names.
func (c *chain) explain(h *head) string {
	switch last := c.last().Number; {
	case c.size == 0:
		return "the whole log was removed or lost"
	case last < h.Number:
		return span(last+1, h.Number) + " removed from the end of the log, or edited"
	}
	return fmt.Sprintf("the log was rewritten at or before entry %d", h.Number)
}

// fork returns the first number under which two chains hold different entries, or 0.
func (c *chain) fork(other *chain) int {
	numbers := map[int]bool{}
	for _, l := range other.links {
		numbers[l.Number] = true
	}
	for _, l := range c.links {
		if numbers[l.Number] && !other.digests[l.digest] {
			return l.Number
		}
	}
	return 0
}

// catchUp returns the text that brings the chain to the end of links.
func (c *chain) catchUp(links []link) []byte {
	var text []byte
	if c.unended {
		text = []byte("\n")
	}
	last := c.last().Number
	for _, l := range links {
		if l.Number > last {
			text = append(append(text, l.line...), '\n')
		}
	}
	return text
}
