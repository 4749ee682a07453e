package hosts

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"ferry/internal/fault"
)

// writtenOverride is an override with its key path in cluster.toml.
type writtenOverride struct{ path, file, key, value string }

// findConflict returns an error if Ferry's readers would not follow an override, or else nil.
func (c *Cluster) findConflict(file, key, value string, hasHadoop bool) *fault.Error {
	for _, a := range listAssignments(file, key, value) {
		rule := c.findViolatedRule(a)
		if rule == nil || !hasHadoop && rule.permitsWithoutHadoop != nil && rule.permitsWithoutHadoop(c, a) {
			continue
		}
		subject := key
		if a.name != key {
			subject = fmt.Sprintf("%s, which sets %s,", key, a.name)
		}
		return fault.Input("override %s in %s is not allowed: %s", subject, file, rule.reason).Fix("%s", rule.hint)
	}
	return nil
}

// checkConflicts returns the values of Cluster.Conflicts and Cluster.HadoopConflicts.
func (l *loader) checkConflicts(cluster *Cluster) (conflicts, hadoopConflicts error) {
	var always, withHadoop []error
	for _, o := range l.written {
		if conflict := cluster.findConflict(o.file, o.key, o.value, false); conflict != nil {
			always = append(always, l.file.Errorf(o.path, "%w", conflict))
		} else if conflict := cluster.findConflict(o.file, o.key, o.value, true); conflict != nil {
			withHadoop = append(withHadoop, l.file.Errorf(o.path, "%w", conflict))
		}
	}
	return errors.Join(always...), errors.Join(withHadoop...)
}

// ReplaceConflicts returns a copy of stored, the overrides that a host recorded for a previous release.
// Each override that is refused takes its value from current, or is omitted if current has none.
// replaced describes those overrides.
func (c *Cluster) ReplaceConflicts(stored, current Overrides, hasHadoop bool) (result Overrides, replaced []string) {
	result = Overrides{}.With(stored)
	for _, file := range slices.Sorted(maps.Keys(stored)) {
		for _, key := range slices.Sorted(maps.Keys(stored[file])) {
			conflict := c.findConflict(file, key, stored[file][key], hasHadoop)
			if conflict == nil {
				continue
			}
			replaced = append(replaced, conflict.Cause.Error())
			delete(result[file], key)
			if value, isSet := current[file][key]; isSet {
				result[file][key] = value
			}
		}
		if _, isSet := current[file]; len(result[file]) == 0 && !isSet {
			delete(result, file)
		}
	}
	return result, replaced
}
