package trail

import (
	"fmt"
	"strings"

	"ferry/internal/redact"
	"ferry/internal/term"
)

// Limits on an entry's texts. All but the last are in characters.
const (
	// MaxReason is the longest reason that an entry holds whole.
	MaxReason = 2000
	maxError  = 4000
	maxItem   = 500
	maxItems  = 1000
)

// fit returns the command as it may be kept for years: bounded, without secrets, and safe to print.
func (c Command) fit(secrets []string) Command {
	clean := func(text string, limit int) string {
		text = term.Plain(redact.Text(strings.ReplaceAll(text, "\r\n", "\n"), secrets...))
		if start := fmt.Sprintf("%.*s", limit, text); start != text {
			return start + "…"
		}
		return text
	}
	cleanAll := func(items []string) (cleaned []string) {
		for i, item := range items {
			if i == maxItems {
				return append(cleaned, fmt.Sprintf("and %d more", len(items)-i))
			}
			cleaned = append(cleaned, clean(item, maxItem))
		}
		return cleaned
	}
	c.Line, c.Changes = cleanAll(c.Line), cleanAll(c.Changes)
	c.Reason, c.Error = clean(c.Reason, MaxReason), clean(c.Error, maxError)
	return c
}
