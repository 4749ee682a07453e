package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	quoted       = `"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\(?s:.)|[^"\\])*"|'[^']*'`
	quotedInLine = `"(?:\\.|[^"\\\n])*"|'[^'\n]*'`
	restOfLine   = `(?:\\\r?\n|[^\r\n])*`
	assign       = `^["']?[ \t]*(?:=>?|:)[ \t]*`
)

// A form is one way to give a key a value: what precedes the key on its line, and what follows it.
// The first that fits counts, and its group is the value.
var forms = []valueForm{
	form(`<$`, `^>((?s:<!\[CDATA\[.*?\]\]>)|[^<]*)</`),
	form(`^\s*"$`, `^": ("(?:\\.|[^"\\\n])*"|\d+),?(?:\r?\n|$)`),
	form(`^[\s#]*(?:export\s+)?["']?$`, assign+`((?:(?:`+quoted+`)+|\[[^\]]*\])?`+restOfLine+`)`),
	form(`^[\s#]*$`, `^[ \t]+(`+restOfLine+`)`),
	form(`(?:[?&]|&amp;)$`, `^=(\{[^}\n]*\}|[^\s&<"]+)`),
	form(`;$`, `^=(\{(?:[^}\n]|\}\})*\}|`+quotedInLine+`|[^;<"\n]+;|[^\s;<"]+)`),
	form(`\\"$`, `^\\" ?: ?\\"((?:[^\\\n]|\\[^"\n])*)`),
	form(`\($`, `^,(.*)\)`),
	form(``, assign+`(`+quotedInLine+`)[,;)}\]]`),
	form(``, assign+`((?:`+quotedInLine+`|\\.|[^\s<"'])+|["'].*)`),
	form(`(?:^|\s)--?$`, `^[ \t]+(`+quotedInLine+`|[^\s-]\S*)`),
	form(`(?:[(,]\s*["']?|\s)$`, `^["']?(?:, *| +)(`+quotedInLine+`)\s*(?:[,;)\]]|$)`),
}

type valueForm struct{ before, after *regexp.Regexp }

func form(before, after string) valueForm {
	return valueForm{regexp.MustCompile(before), regexp.MustCompile(after)}
}

var (
	// javaClass is what names the source of a log line, or an exception.
	javaClass = regexp.MustCompile(`(?:Manager\w*|Renewer|Exception|Error|InvalidToken|\.java)$`)
	noSecret  = regexp.MustCompile(`^(?:true|false|null|[\[{]|\[\]|\{\}),?$`)
	// harmlessAssignment is Hadoop's authentication method, the shell's working directory, or a count of tokens.
	harmlessAssignment = regexp.MustCompile(`^(?:auth:(?:SIMPLE|KERBEROS|PROXY|TOKEN)\b|(?:OLD)?PWD=["']?/|\S*(?i:tokens)["']?[ =:]+\d+\b)`)
	// proseAssignment is what must follow a key in a sentence.
	proseAssignment = regexp.MustCompile(`^(?:=|>|\\?["'] ?[:=] ?\\?["'])`)
	oneString       = regexp.MustCompile(`^(?:` + quotedInLine + `)$`)
)

// lookBack is as much of a line as any form needs to see before the key.
const lookBack = 80

// assignments finds the values that follow secret keys.
func assignments(text string, isProse bool) (spans []span) {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	var hits []int
	folded := string(lower)
	for _, hint := range hints {
		hits = append(hits, occurrences(folded, hint)...)
	}
	slices.Sort(hits)
	done, isSecretKey := 0, map[string]bool{} // a log repeats a few keys many times
	for _, hit := range hits {
		if hit < done {
			continue
		}
		start, end := keyAround(text, hit)
		done = end
		key := strings.TrimSuffix(text[start:end], `\`)
		if end = start + len(key); isProse && !proseAssignment.MatchString(text[end:]) {
			continue
		}
		isParameter := start > 0 && strings.IndexByte("?&;", text[start-1]) >= 0 && secretParameter.MatchString(key)
		if _, known := isSecretKey[key]; !known {
			isSecretKey[key] = IsSecret(key) && !javaClass.MatchString(key)
		}
		if (isParameter || isSecretKey[key]) && !harmlessAssignment.MatchString(text[start:]) {
			if value, found := valueOf(text, start, end); found {
				spans, done = append(spans, value), value.end
			}
		}
	}
	return spans
}

func keyAround(text string, at int) (start, end int) {
	inKey := func(i int) bool {
		c := text[i]
		// A properties file escapes the spaces and separators in a key.
		return c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || strings.IndexByte(`0123456789._-*/\`, c) >= 0 || i > 0 && text[i-1] == '\\' && c != '\n'
	}
	for start = at; start > 0 && inKey(start-1); start-- {
	}
	for end = at; end < len(text) && inKey(end); end++ {
	}
	if strings.HasPrefix(text[start:], `\"`) && start+2 <= at { // JSON inside a JSON string
		start += 2
		if length := strings.Index(text[start:end], `\"`); length >= at-start {
			end = start + length
		}
	}
	for start < at && text[start] == '-' {
		start++
	}
	return start, end
}

func valueOf(text string, keyStart, keyEnd int) (value span, found bool) {
	before := text[max(0, keyStart-lookBack):keyStart]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	for _, form := range forms {
		if !form.before.MatchString(before) {
			continue
		}
		if match := form.after.FindStringSubmatchIndex(text[keyEnd:]); match != nil {
			value = span{keyEnd + match[2], keyEnd + match[3], text[keyStart:keyEnd]}
			if strings.HasSuffix(before, ";") && text[value.end-1] == ';' {
				value.end-- // the separator of a connection string
			}
			written := text[value.start:value.end]
			if oneString.MatchString(written) {
				value.start, value.end = value.start+1, value.end-1
			}
			return value, !noSecret.MatchString(written)
		}
	}
	return value, false
}
