package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ferry/internal/rest"
	"ferry/templates"
)

// applicationID matches the ids that the standalone master, YARN and a local driver give.
const applicationID = `(?:app-\d{14}-\d{4,9}|application_\d{1,19}_\d{4,9}|local-\d{1,19})`

const (
	inProgress = ".inprogress"
	// maxWindow bounds zstd's memory. Spark's levels need 8 MiB at most.
	maxWindow = 8 << 20
	// A log may grow to freeExpansion, and maxExpansion times its stored size besides.
	maxExpansion  = 1000
	freeExpansion = 64 << 20
	maxRolled     = 10000
)

var (
	logName    = regexp.MustCompile(`^(?:eventlog_v2_)?(` + applicationID + `)(?:_\d{1,9})?(?:\.\w{1,9})?(?:\.inprogress)?$`)
	rolledName = regexp.MustCompile(`^events_(\d{1,9})_`)
)

// EventLog is one attempt's event log in HDFS: a file or, if it rolls, a folder.
type EventLog struct {
	rest.Entry
	Application string
}

// AsEventLog recognises an entry of the event logs' folder by its name.
func AsEventLog(entry rest.Entry) (EventLog, bool) {
	match := logName.FindStringSubmatch(entry.Name)
	if match == nil {
		return EventLog{}, false
	}
	return EventLog{entry, match[1]}, true
}

// Path is where the log is in HDFS.
func (l EventLog) Path() string { return templates.EventLogDir + "/" + l.Name }

// files lists the log's files in order, and says whether its driver has yet to close it.
func (l EventLog) files(ctx context.Context, hdfs *rest.HDFS) (paths []string, open bool, err error) {
	if !l.IsDir() {
		return []string{l.Path()}, strings.HasSuffix(l.Name, inProgress), nil
	}
	err = hdfs.Each(ctx, l.Path(), func(entry rest.Entry) error {
		open = open || strings.HasPrefix(entry.Name, "appstatus_") && strings.HasSuffix(entry.Name, inProgress)
		if rolledName.MatchString(entry.Name) {
			paths = append(paths, l.Path()+"/"+entry.Name)
		}
		if len(paths) > maxRolled {
			return fmt.Errorf("it has more than %d files", maxRolled)
		}
		return nil
	})
	index := func(file string) int {
		number, _ := strconv.Atoi(rolledName.FindStringSubmatch(path.Base(file))[1])
		return number
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(index(a), index(b)) })
	return paths, open, err
}

// read visits each line of the log, until visit returns false. It returns the last file if the log is still open.
func (l EventLog) read(ctx context.Context, hdfs *rest.HDFS, visit func(line []byte, whole bool) bool) (openFile string, err error) {
	files, open, err := l.files(ctx, hdfs)
	if err != nil {
		return "", err
	}
	wanted := true
	var damage error
	for i, file := range files {
		err := readEvents(ctx, hdfs, file, func(line []byte, whole bool) bool {
			wanted = visit(line, whole)
			return wanted
		})
		if open && i == len(files)-1 {
			openFile = file
			if errors.Is(err, io.ErrUnexpectedEOF) {
				err = nil // the rest is not flushed yet
			}
		}
		if damage = cmp.Or(damage, err); !wanted || errors.Is(err, errExpansion) {
			break
		}
	}
	return openFile, damage
}

func readEvents(ctx context.Context, hdfs *rest.HDFS, file string, visit func([]byte, bool) bool) error {
	stored, err := hdfs.Open(ctx, file)
	if closed, wasOpen := strings.CutSuffix(file, inProgress); wasOpen && errors.Is(err, fs.ErrNotExist) {
		stored, err = hdfs.Open(ctx, closed) // the job ended just now
	}
	if err != nil {
		return err
	}
	defer func() { _ = stored.Close() }()
	return decodeEvents(stored, path.Ext(strings.TrimSuffix(strings.TrimSuffix(file, inProgress), ".compact")), visit)
}

func decodeEvents(stored io.Reader, extension string, visit func([]byte, bool) bool) error {
	if extension == "" {
		return eachLine(stored, maxEvent, visit)
	}
	if extension != ".zstd" {
		return fmt.Errorf("it is compressed as %s, and only zstd can be read", extension[1:])
	}
	guard := &expansionGuard{allowance: freeExpansion}
	decoder, err := zstd.NewReader(io.TeeReader(stored, guard), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer decoder.Close()
	guard.expanded = decoder
	return eachLine(guard, maxEvent, visit)
}

var errExpansion = fmt.Errorf("it expands more than %d times, which no real log does", maxExpansion)

// expansionGuard is written the stored bytes, and reads the expanded ones while they stay in proportion.
type expansionGuard struct {
	expanded  io.Reader
	allowance int64
}

func (g *expansionGuard) Write(stored []byte) (int, error) {
	g.allowance += maxExpansion * int64(len(stored))
	return len(stored), nil
}

func (g *expansionGuard) Read(buffer []byte) (int, error) {
	if g.allowance < 0 {
		return 0, errExpansion
	}
	n, err := g.expanded.Read(buffer)
	g.allowance -= int64(n)
	return n, err
}
