package jobs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"ferry/templates"
)

const (
	// maxAuditLine has room for two of HDFS's longest paths, all escaped.
	maxAuditLine = 128 << 10
	// maxPendingBytes bounds the lines whose names are held before they are reported.
	maxPendingBytes = 16 << 20
	auditTime       = "2006-01-02 15:04:05,000"
)

var (
	// caller is how Spark names a task, or on YARN the driver's side, and its application.
	caller = regexp.MustCompile(`^SPARK_([A-Z]+)_(` + applicationID + `)`)
	// housekeeping is what a driver touches for Spark's and Hive's own sake.
	housekeeping = regexp.MustCompile(`^(` + templates.EventLogDir + `|` + templates.DriverLogDir + `|/tmp/hive|/user/[^/]+/\.sparkStaging)(/|$)`)
	// writes tells, for each command that moves data, whether it changes it.
	writes = map[string]bool{"open": false, "create": true, "append": true, "truncate": true, "concat": true, "rename": true, "delete": true}
)

// identity tells jobs apart. With the user in it, nobody can add to another's job by claiming its id.
type identity struct{ application, user string }

type requests struct {
	first, last   time.Time
	read, written *places
}

// AuditScan gathers what each application asked of a NameNode.
type AuditScan struct {
	Filter Filter
	// Report may hear of one job several times.
	Report func(Finding) error

	pending      map[identity]*requests
	pendingBytes int
}

// Read takes in one file of the audit log, whose times are in this host's zone, and reports its jobs.
func (s *AuditScan) Read(log io.Reader) error {
	var reportErr error
	err := eachLine(log, maxAuditLine, func(line []byte, whole bool) bool {
		if whole && bytes.Contains(line, []byte("\tcallerContext=SPARK_")) {
			s.take(strings.TrimRight(string(line), "\r\n"))
		}
		if s.pendingBytes > maxPendingBytes {
			reportErr = s.flush()
		}
		return reportErr == nil
	})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // the NameNode is writing that line
	}
	return cmp.Or(reportErr, s.flush(), err)
}

func (s *AuditScan) take(line string) {
	head, rest, _ := strings.Cut(line, "\t")
	fields := map[string]string{}
	for field := range strings.SplitSeq(rest, "\t") {
		if key, value, _ := strings.Cut(field, "="); fields[key] == "" {
			fields[key] = value
		}
	}
	command, _, _ := strings.Cut(fields["cmd"], " ")
	user, _, _ := strings.Cut(fields["ugi"], " ")
	write, movesData := writes[command]
	if !movesData || !strings.HasSuffix(head, " allowed=true") || !s.Filter.takesUser(user) {
		return
	}
	who := caller.FindStringSubmatch(fields["callerContext"])
	when, err := time.ParseInLocation(auditTime, head[:min(len(head), len(auditTime))], time.Local)
	if who == nil || err != nil {
		return
	}
	for _, escaped := range []string{fields["src"], fields["dst"]} {
		// Java's escapes are JSON's.
		var name string
		if json.Unmarshal([]byte(`"`+escaped+`"`), &name) != nil || !strings.HasPrefix(name, "/") || who[1] != "TASK" && housekeeping.MatchString(name) {
			continue
		}
		job := s.requestsOf(identity{clip(who[2], maxText), clip(user, maxText)}, when.UTC())
		target := job.read
		if write {
			target = job.written
		}
		before := target.size
		if target.addPath(name); target.size > before {
			s.pendingBytes += len(line)
		}
	}
}

func (s *AuditScan) requestsOf(job identity, when time.Time) *requests {
	if s.pending == nil {
		s.pending = map[identity]*requests{}
	}
	if s.pending[job] == nil {
		s.pending[job] = &requests{first: when, read: newPlaces(), written: newPlaces()}
		s.pendingBytes += 2 << 10
	}
	s.pending[job].last = when
	return s.pending[job]
}

func (s *AuditScan) flush() error {
	pending := s.pending
	s.pending, s.pendingBytes = nil, 0
	for id, r := range pending {
		job := Job{User: id.user, Application: id.application, Started: r.first, Ended: r.last, Read: r.read.data(), Written: r.written.data()}
		if err := s.Report(Finding{Job: &job, Audited: true}); err != nil {
			return err
		}
	}
	return nil
}
