package requirement

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode/utf32"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

const maxIncludeDepth = 64

var (
	comment      = regexp.MustCompile(`(?:^|\s)#.*`)
	variable     = regexp.MustCompile(`\$\{[A-Z0-9_]+\}`)
	optionsStart = regexp.MustCompile(`(?:^|\s)-`)
)

// readRequirements reads a file in pip's format. includedAt is empty unless another file names it.
func (r *Reader) readRequirements(path, includedAt string, asConstraints bool) {
	if slices.Contains(r.including, path) || len(r.including) >= maxIncludeDepth {
		r.fail(fault.Input("%s: the includes form a circle, or nest more than %d deep: %s", includedAt, maxIncludeDepth, strings.Join(append(r.including, path), " -> ")).
			Fix("remove one of them"))
		return
	}
	if !r.firstTime(fmt.Sprint(asConstraints, path)) {
		return
	}
	text, err := readText(path)
	if err != nil {
		if includedAt != "" {
			err = fmt.Errorf("%s: %w", includedAt, err)
		}
		r.fail(err)
		return
	}
	r.set.Files = append(r.set.Files, path)
	if strings.TrimSpace(text) == "" {
		r.set.Blank = append(r.set.Blank, path)
	}
	r.including = append(r.including, path)
	var meaning strings.Builder
	for number, line := range logicalLines(text) {
		if len(r.problems) == maxProblems {
			break
		}
		if isAppendedToUTF16(path, line) {
			r.fail(fault.Input("%s:%d: the file is UTF-16, and this line is in another encoding, as when it is added with >>", path, number).
				Fix("type the line again in an editor, and save the whole file as UTF-8"))
			continue
		}
		meaning.WriteString(LowerName(line) + "\n")
		r.readLine(expandVariables(line), filepath.Dir(path), fmt.Sprintf("%s:%d", path, number), asConstraints)
	}
	if r.set.Meanings == nil {
		r.set.Meanings = map[string]string{}
	}
	r.set.Meanings[path] = meaning.String()
	r.including = r.including[:len(r.including)-1]
}

// readText also takes UTF-32, as pip does. Decoded as anything else, that is full of zero bytes.
func readText(path string) (string, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		raw, _ := os.ReadFile(path) // if it fails now, Plain refuses the zero bytes
		if wide, err := utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM).NewDecoder().Bytes(raw); err == nil && len(wide) > 0 {
			data = wide
		}
	}
	return textfile.Plain(path, data)
}

// isAppendedToUTF16 recognises a faulty line in which pairs of ASCII bytes were taken for one character each.
func isAppendedToUTF16(path, line string) bool {
	isASCII := func(b rune) bool { return b == '\n' || b == '\r' || b >= ' ' && b <= '~' }
	pairs := 0
	for _, r := range line {
		if isASCII(r>>8) && isASCII(r&0xff) {
			pairs++
		}
	}
	if pairs < 2 || optionsStart.MatchString(line) || isPlace.MatchString(line) || byVersion.MatchString(line) {
		return false
	}
	raw, _ := os.ReadFile(path)
	return bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || bytes.HasPrefix(raw, []byte{0xfe, 0xff})
}

func (r *Reader) firstTime(key string) bool {
	if r.read == nil {
		r.read = map[string]bool{}
	}
	seen := r.read[key]
	r.read[key] = true
	return !seen
}

// logicalLines joins continued lines and drops comments, as pip does.
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		number, first := 0, 0
		for line := range strings.SplitSeq(text+"\n", "\n") {
			if number++; joined.Len() == 0 {
				first = number
			}
			line, continues := strings.CutSuffix(strings.TrimRight(comment.ReplaceAllString(line, ""), " \t"), `\`)
			if joined.WriteString(line); continues {
				continue
			}
			whole := strings.TrimSpace(joined.String())
			if joined.Reset(); whole != "" && !yield(first, whole) {
				return
			}
		}
	}
}

func expandVariables(line string) string {
	return variable.ReplaceAllStringFunc(line, func(reference string) string {
		return cmp.Or(os.Getenv(reference[2:len(reference)-1]), reference)
	})
}

func (r *Reader) readLine(line, dir, origin string, asConstraints bool) {
	at := optionsStart.FindStringIndex(line)
	if at == nil {
		r.addText(line, dir, origin, nil, asConstraints)
		return
	}
	options, err := parseOptions(line[at[0]:])
	if err != nil {
		r.fail(fault.Input("%s: %.200s", origin, Redact(err.Error())).Fix("write one requirement or one of pip's options on each line"))
		return
	}
	if text := cmp.Or(line[:at[0]], options.editable); text != "" {
		r.addText(text, dir, origin, options.hashes, asConstraints)
	} else if len(options.hashes) > 0 {
		r.fail(fault.Input("%s: this hash follows no requirement", origin).Fix(`end the line before it with a \`))
	}
	r.include(options.requirements, dir, origin, asConstraints)
	r.include(options.constraints, dir, origin, true)
	if options.index != "" {
		r.set.Index = Address{options.index, origin}
	}
	for _, address := range options.extraIndexes {
		r.set.ExtraIndexes = append(r.set.ExtraIndexes, Address{address, origin})
	}
	for _, place := range options.findLinks {
		r.findLinks(place, dir, origin)
	}
	r.set.NoIndex = r.set.NoIndex || options.noIndex
	r.set.Prereleases = r.set.Prereleases || options.prereleases
}

func (r *Reader) include(place, dir, origin string, asConstraints bool) {
	if place == "" {
		return
	}
	if location, _ := locate(place, dir); location.Path != "" {
		r.readRequirements(location.Path, origin, asConstraints)
		return
	}
	r.fail(fault.Input("%s: a file on the web cannot be included, since it could change unnoticed", origin).Fix("download it, and include the copy"))
}

func (r *Reader) findLinks(place, dir, origin string) {
	switch location, err := locate(place, dir); {
	case err != nil:
		r.fail(fault.Input("%s: --find-links names no folder or web address", origin).Fix("percent-encode special characters in a login"))
	case location.Path == "":
		r.set.Links = append(r.set.Links, location)
	default:
		for _, path := range r.distributionsIn(location.Path, origin) {
			r.set.Links = append(r.set.Links, Location{Path: path})
		}
	}
}
