package fault

import (
	"fmt"
	"strings"
)

// ByHost gathers problems, so that a hundred hosts with the same one take one message.
type ByHost struct {
	distinct []error
	hosts    map[string][]string // by the problem's text
}

// Add takes a host's problem, which may be nil.
func (b *ByHost) Add(host string, problem error) {
	if problem == nil {
		return
	}
	if b.hosts == nil {
		b.hosts = map[string][]string{}
	}
	text := problem.Error()
	if b.hosts[text] == nil {
		b.distinct = append(b.distinct, problem)
	}
	b.hosts[text] = append(b.hosts[text], host)
}

// Problems returns each once, after the names of its hosts.
func (b *ByHost) Problems() (problems []error) {
	for _, problem := range b.distinct {
		problems = append(problems, fmt.Errorf("%s: %w", strings.Join(b.hosts[problem.Error()], ", "), problem))
	}
	return problems
}
