package hosts

import (
	"fmt"
	"strings"
)

// SmokeJob is one of the site's own tests. It has either SQL, or a Command for bash.
type SmokeJob struct {
	Name    string `toml:"name" jsonschema:"required" doc:"Letters, digits, dots and dashes."`
	SQL     string `toml:"sql" doc:"Statements for spark-sql."`
	Command string `toml:"command" doc:"A command for bash."`
	User    string `toml:"user" doc:"Who runs it. Default: the compute account."`
}

func (l *loader) smokeJobs() []SmokeJob {
	named := map[string]bool{}
	for i, job := range l.document.Smoke {
		key := fmt.Sprintf("smoke.%d", i)
		if !clusterName.MatchString(job.Name) || named[job.Name] {
			l.problem(key+".name", "each smoke job needs its own name of letters, digits, dots and dashes").Fix(`write one such as "read-features"`)
		}
		if (strings.TrimSpace(job.SQL) == "") == (strings.TrimSpace(job.Command) == "") {
			l.problem(key, "a smoke job needs either sql or command").Fix(`write sql = "select count(*) from features", or command = "spark-submit /srv/check.py"`)
		}
		if named[job.Name] = true; job.User != "" {
			l.account(key+".user", job.User)
		}
	}
	return l.document.Smoke
}
