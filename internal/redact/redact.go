// Package redact hides secrets in the configs and logs that Ferry shows or hands out.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	// Mask stands for a secret in all that Ferry shows.
	Mask = "********"
	// MinLiteralLength is the shortest secret worth searching for without its key. Shorter ones match ordinary words and numbers.
	MinLiteralLength = 6
	// changedMask stands for a secret that is not the one it replaces.
	changedMask = Mask + "(changed)"
)

// Text masks the given secrets, and the values of secret-looking keys in properties, XML, shell, TOML, JSON, URLs and log lines.
func Text(text string, secrets ...string) string {
	return replace(text, secrets, maskAlways)
}

// Message is Text for English sentences, in which the word after "password:" or "token" is no secret.
func Message(text string, secrets ...string) string {
	return replaceSpans(text, append(findInText(text, true), findLiterals(text, secrets)...), maskAlways)
}

// Literals masks the given secrets and nothing else.
func Literals(text string, secrets ...string) string {
	return replaceSpans(text, findLiterals(text, secrets), maskAlways)
}

// FindInText returns the secrets that Text recognizes.
func FindInText(text string) (secrets []string) {
	for _, s := range findInText(text, false) {
		secrets = append(secrets, text[s.start:s.end])
	}
	return secrets
}

var plainWord = regexp.MustCompile(`^(?:[A-Z]?[a-z]{0,11}|\d*)$`)

// IsPlainWord reports whether secret is a short word or a number, and so likely to occur in unrelated text.
func IsPlainWord(secret string) bool { return plainWord.MatchString(secret) }

// maskFunc returns the replacement for a secret that was found under key.
type maskFunc func(key, secret string) string

func maskAlways(_, _ string) string { return Mask }

// Pair masks two versions of the file at path, as File does. A secret that differs between them still differs afterwards.
func Pair(path, before, after string, secrets ...string) (maskedBefore, maskedAfter string) {
	earlier := map[string][]string{}
	maskedBefore = replaceInFile(path, before, secrets, func(key, value string) string {
		earlier[key] = append(earlier[key], value)
		return Mask
	})
	return maskedBefore, replaceInFile(path, after, secrets, func(key, value string) string {
		values := earlier[key]
		if len(values) == 0 {
			return Mask
		}
		if earlier[key] = values[1:]; values[0] == value {
			return Mask
		}
		return changedMask
	})
}

// span is where a text has a secret, and under which key, if any.
type span struct {
	start, end int
	key        string
}

func replace(text string, secrets []string, mask maskFunc) string {
	return replaceSpans(text, append(findInText(text, false), findLiterals(text, secrets)...), mask)
}

func findInText(text string, isProse bool) []span {
	spans := slices.Concat(assignments(text, isProse), xmlProperties(text), wellKnown(text))
	return slices.DeleteFunc(spans, func(s span) bool { return s.start >= s.end })
}

func findLiterals(text string, secrets []string) (spans []span) {
	for _, secret := range secrets {
		for _, at := range occurrences(text, secret) {
			spans = append(spans, span{start: at, end: at + len(secret)})
		}
	}
	return spans
}

func replaceSpans(text string, spans []span, mask maskFunc) string {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		joined := spans[i]
		for i++; i < len(spans) && spans[i].start <= joined.end; i++ {
			joined.end = max(joined.end, spans[i].end)
		}
		masked.WriteString(text[done:joined.start])
		masked.WriteString(mask(joined.key, text[joined.start:joined.end]))
		done = joined.end
	}
	return masked.String() + text[done:]
}

func occurrences(text, word string) (offsets []int) {
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		from += at
		offsets = append(offsets, from)
	}
	return offsets
}
