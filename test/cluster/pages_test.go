package cluster

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

func (s *site) gateway(master string) string { return "http://" + s.Host(master).Address + ":8090" }

func isYARN(application string) bool { return strings.HasPrefix(application, "application_") }

// applicationTabs maps the end of a page's shape to text that it shows once its scripts have run.
var applicationTabs = map[string]string{
	"/jobs/": "Completed Jobs", "/jobs/job/": "SUCCEEDED", "/stages/stage/": "Showing 1 to 1 of 1 entries",
	"/executors/": "stderr", "/SQL/execution/": "Details for Query", "/environment/": "Runtime Information",
}

func (s *site) checkLivePages(t *testing.T, master, application string) {
	b := s.browser(t, master)
	// Other tests' jobs are in the history, which has a check of its own.
	seen := b.crawl("/", func(link string) bool { return !strings.Contains(link, "/history/") })
	want := maps.Clone(applicationTabs)
	if want["stderr"] = "said by an executor"; !isYARN(application) {
		want[":8080/"], want[":8080/app/"], want[":8081/"] = "Running Applications (1)", "Executor Summary", "Spark Worker at"
		b.open(seen.find("stderr").url + "&byteLength=500")
		b.evaluate("loadMore()")
		if longer := b.settle(); !strings.Contains(longer.Text, "Showing 1000 Bytes") {
			t.Errorf("Load More gave: %.300s", longer.Text)
		}
	}
	seen.require(t, want)
	if front := seen[":/"].Text; !strings.Contains(front, application) || !strings.Contains(front, "History server") {
		t.Errorf("the front page says: %s", front)
	}
	secret := s.root(t, master, "cat /opt/ferry/secret")
	for shape, page := range seen {
		if strings.Contains(page.HTML, secret) {
			t.Errorf("%s shows the secret", shape)
		}
	}
}

func (s *site) checkHistoryPages(t *testing.T, master, application string) {
	b := s.browser(t, master)
	history := "/" + s.Host(master).Address + ":18080"
	eventually(t, time.Minute, func() (bool, any) {
		page := b.open(s.gateway(master) + history + "/")
		return strings.Contains(page.Text, application), page.Text
	})
	seen := b.crawl(history+"/", func(link string) bool {
		return strings.Contains(link, application) || strings.Contains(link, "containerlogs")
	})
	want := maps.Clone(applicationTabs)
	if want["stderr"] = "said by an executor"; isYARN(application) {
		want["stderr"] = "spark-logs APPLICATION"
	}
	seen.require(t, want)
}

// checkOnlyPagesOpen asks the gateway for what a host of the cluster gets directly.
func (s *site) checkOnlyPagesOpen(t *testing.T, master, application string) {
	for _, host := range s.Hosts {
		if s.entries[host.Name] == omitted {
			continue
		}
		open, want := openPorts(t, s.Outsider, host.Address, s.listening(t, host.Name)...), []string{}
		if strings.HasPrefix(host.Name, "master") {
			want = []string{"8090"}
		}
		if !slices.Equal(open, want) {
			t.Errorf("the outsider reaches %v on %s", open, host.Name)
		}
	}

	m, worker := s.Host(master).Address, s.Host("worker1").Address
	closed := []string{
		m + ":9870/jmx", m + ":18080/api/v1/applications/" + application + "/logs", worker + ":9864/jmx",
	}
	driver := s.Host("edge").Address + ":4040"
	if isYARN(application) {
		closed = append(closed, m+":8088/ws/v1/cluster/info", worker+":8042/conf", worker+":8042/logs/")
		driver = "proxy/" + application
	} else {
		closed = append(closed, worker+":8081/json/", driver+"/executors/threadDump/?executorId=driver")
	}
	for _, page := range closed {
		inside, outside := httpStatus(t, s.Host("edge").Node, "GET", "http://"+page), httpStatus(t, s.Outsider, "GET", s.gateway(master)+"/"+page)
		if inside == "000" || outside != "403" {
			t.Errorf("%s: the edge got %s and the outsider %s", page, inside, outside)
		}
	}
	for request, want := range map[[2]string]string{
		{"GET", driver + "/jobs/"}:                                        "200",
		{"GET", driver + "/jobs/job/kill/?id=0"}:                          "403",
		{"GET", m + ":9870/webhdfs/v1/?op=LISTSTATUS"}:                    "403",
		{"GET", driver + "/api/v1/applications/" + application + "/logs"}: "403",
		{"POST", m + ":8080/app/kill/?terminate=true&id=" + application}:  "405",
	} {
		if got := httpStatus(t, s.Outsider, request[0], s.gateway(master)+"/"+request[1]); got != want {
			t.Errorf("%v gave %s", request, got)
		}
	}

	// Where the site's firewall lets a stranger through, the gateway refuses it by itself.
	must(t, s.Host(master).Root(t.Context(), "systemctl kill --signal STOP ferry-firewall").Run())
	defer s.root(t, master, "systemctl kill --signal CONT ferry-firewall")
	harness.Run(t, s.Host(master).Command(t.Context(), harness.NeedTool(t, "nft"), "flush", "ruleset")).OK()
	if got := httpStatus(t, s.Admin, "GET", s.gateway(master)); got != "403" {
		t.Errorf("a host outside allow_ui got %s", got)
	}
}
