package pages

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// No part admits a segment that starts with a dot, nor a character that a server might decode or cut at.
const (
	name    = `\w[\w.-]*`
	static  = `/static(/` + name + `)+`
	attempt = `(/\d+)?`
	// tabs are an application's pages, less those that kill a job or make an executor dump its threads or heap.
	tabs = `(/(jobs(/job)?|stages(/stage|/pool)?|storage(/rdd)?|environment|executors|SQL(/execution)?|` +
		`StreamingQuery(/statistics)?|streaming(/batch)?|sqlserver(/session)?|connect(/session)?))?`
	// api is what those pages' scripts ask for. It leaves out logs, which are the event logs from HDFS.
	api = `/api/v1/(version|applications(/` + name + attempt + `(/(jobs(/\d+)?|stages(/\d+(/\d+(/(taskSummary|taskList|taskTable))?)?)?|` +
		`executors|allexecutors|allmiscellaneousprocess|storage/rdd(/\d+)?|sql(/\d+|/sqlTable)?|environment))?)?)`
	// containerLog leaves out a container's other files, such as its launch script.
	containerLog = `/node/containerlogs/container_\w+/` + name + `/std(out|err)`
)

func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + alternatives + `)/?$`)
}

var (
	openPaths = map[Kind]*regexp.Regexp{
		Master:      anyOf(`|/app|/environment|` + static),
		Worker:      anyOf(`|/logPage|/log|` + static),
		Application: anyOf(tabs + `|` + api + `|` + static),
		History:     anyOf(`|/history/` + name + attempt + tabs + `|` + api + `|` + static),
		NodeManager: anyOf(containerLog + `|` + static),
	}
	workerLog = anyOf(`/logPage|/log`)
	// logParameters name a worker's log. The worker builds a file's path from them.
	logParameters = map[string]*regexp.Regexp{
		"appId": regexp.MustCompile(`^app-\d+-\d+$`), "executorId": regexp.MustCompile(`^\d+$`), "logType": regexp.MustCompile(`^std(out|err)$`),
	}
)

// isLogPath reports whether an open path returns the output of a job.
func isLogPath(kind Kind, path string) bool {
	return kind == Worker && workerLog.MatchString(path) || kind == NodeManager && !strings.HasPrefix(path, "/static/")
}

// maxLogPiece bounds what one request makes a worker hold in its small heap.
const maxLogPiece = 1 << 20

// allow returns the query to pass on, if the page is open.
func allow(kind Kind, path string, query url.Values) (passed url.Values, open bool) {
	if !openPaths[kind].MatchString(path) {
		return nil, false
	}
	// YARN's proxy goes wherever a job says its page is, and WebHDFS does nothing without this parameter.
	for key := range query {
		if strings.EqualFold(key, "op") {
			return nil, false
		}
	}
	if kind != Worker || !workerLog.MatchString(path) {
		return query, true
	}
	passed = url.Values{}
	for key, valid := range logParameters {
		if passed.Set(key, query.Get(key)); !valid.MatchString(query.Get(key)) {
			return nil, false
		}
	}
	for key, most := range map[string]uint64{"offset": 1 << 62, "byteLength": maxLogPiece} {
		if number, err := strconv.ParseUint(query.Get(key), 10, 64); err == nil {
			passed.Set(key, strconv.FormatUint(min(number, most), 10))
		}
	}
	return passed, true
}
