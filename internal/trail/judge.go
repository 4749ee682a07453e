package trail

import (
	"fmt"
	"slices"
	"strings"
)

// maxFindings bounds what one copy of the log adds to a report, and to an entry.
const maxFindings = 20

// findings are the signs of tampering that the hosts show now. A host that is behind, blank or absent is none.
func (v *view) findings(best *chain) []string {
	var texts []string
	hosts := map[string][]string{}
	add := func(h *holder, format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		if hosts[text] == nil {
			texts = append(texts, text)
		}
		hosts[text] = append(hosts[text], h.Name)
	}
	for _, h := range v.holders {
		for _, flaw := range h.log.flaws[:min(len(h.log.flaws), maxFindings)] {
			add(h, "%s", flaw)
		}
		if number := h.log.fork(best); number != 0 {
			add(h, "the log differs from another host's copy at entry %d", number)
		}
		switch {
		case h.head == nil && h.trail.Head != "":
			add(h, "the head is damaged")
		case h.head == nil && h.trail.Expected:
			add(h, "the cluster is installed, but the head was removed or lost")
		case h.head == nil:
		case slices.Contains(h.head.Keepers, h.Name) && !h.log.digests[h.head.SHA256]:
			add(h, "%s", h.log.explain(h.head))
		case !best.digests[h.head.SHA256] && !v.outOfReach(*h.head, best):
			add(h, "the head is entry %d (%.12s), so %s", h.head.Number, h.head.SHA256, best.explain(h.head))
		}
		for name, text := range h.trail.Waiting {
			if _, ok := unseal([]byte(text)); !ok {
				add(h, "the waiting entry %s was edited", name)
			}
		}
	}
	for i, text := range texts {
		texts[i] = fewOf(hosts[text]) + ": " + text
	}
	return texts
}

func fewOf(names []string) string {
	const named = 4
	if len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}
