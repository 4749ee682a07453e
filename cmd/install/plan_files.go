package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/apply"
	"ferry/internal/term"
)

// maxNamed is how many of the files to send the text names, the largest first. --json has all.
const maxNamed = 5

// printFiles shows each change once, under all the hosts that get it.
func printFiles(ui *term.UI, hosts []hostPlan) {
	type change struct {
		text  string
		hosts []string
	}
	var changes []*change
	known := map[string]*change{}
	add := func(host, identity, text string) {
		if known[identity] == nil {
			known[identity] = &change{text: text}
			changes = append(changes, known[identity])
		}
		known[identity].hosts = append(known[identity].hosts, host)
	}
	for _, host := range hosts {
		if text := describeSending(host.Send); text != "" {
			add(host.Name, text, text)
		}
		if host.bare && len(host.Files) > maxNamed {
			const text = "  add     all configs and units, which 'ferry-install render' shows\n"
			add(host.Name, text, text)
			continue
		}
		for _, file := range host.Files {
			text := describeFile(file)
			add(host.Name, withoutContext(text), text)
		}
	}
	var headings []string
	blocks := map[string]string{}
	for _, change := range changes {
		heading := strings.Join(change.hosts, ", ")
		if blocks[heading] == "" {
			headings = append(headings, heading)
		}
		blocks[heading] += change.text
	}
	for _, heading := range headings {
		ui.Printf("On %s:", heading)
		ui.Verbatim(blocks[heading])
	}
}

func describeSending(files []fileToSend) string {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b fileToSend) int { return cmp.Compare(b.Size, a.Size) })
	var text strings.Builder
	for _, file := range files[:min(len(files), maxNamed)] {
		fmt.Fprintf(&text, "  send    %s (%s)\n", oneLine(file.File), term.Bytes(file.Size))
	}
	if len(files) > maxNamed {
		fmt.Fprintf(&text, "  send    %d more files, which --json names\n", len(files)-maxNamed)
	}
	return text.String()
}

func describeFile(file apply.FileDiff) string {
	verb, note := map[string]string{apply.FileAdded: "add", apply.FileRemoved: "remove", apply.FileChanged: "change"}[file.Change], ""
	if file.NeedsRepair {
		note = " (only with --repair: the host's copy was altered)"
	}
	return fmt.Sprintf("  %-7s %s%s\n%s", verb, oneLine(file.Path), note, file.Diff)
}

// withoutContext drops a diff's unchanged lines and line numbers, which differ between hosts that get the same change.
func withoutContext(text string) string {
	lines := strings.Split(text, "\n")
	return lines[0] + strings.Join(slices.DeleteFunc(lines[1:], func(line string) bool { return strings.IndexAny(line, "+-") != 0 }), "\n")
}
