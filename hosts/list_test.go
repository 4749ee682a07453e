package hosts

import (
	"fmt"
	"strings"
	"testing"

	"ferry/internal/fault"
)

// clusterFrom returns each host of the cluster.toml that a list gives, as NAME=ADDRESS:ROLES, and its login if that is special.
func clusterFrom(t *testing.T, text string) (string, error) {
	t.Helper()
	list, err := ParseList("list", []byte(text))
	if err != nil {
		return "", err
	}
	starter, err := list.Starter()
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := load(t, starter)
	if err != nil || len(cluster.Hosts) != len(list.Hosts) {
		t.Fatalf("%q gave %v:\n%s", text, err, starter)
	}
	var all []string
	for _, h := range cluster.Hosts {
		summary := strings.TrimSuffix(h.Name+"="+h.Address, "="+h.Name) + ":" + strings.Join(h.Roles, "+")
		if h.SSH.User != "" || h.SSH.Port != 0 || h.SSH.Host != h.Address {
			summary += fmt.Sprintf("(%s@%s:%d)", h.SSH.User, h.SSH.Host, h.SSH.Port)
		}
		all = append(all, summary)
	}
	return strings.Join(all, " "), nil
}

var lists = map[string]string{
	ExampleList:                      "node01:master node02:worker node03:worker edge01:edge",
	"# ours\na\n\n b # spare\nc":     "a:master b:worker c:worker",
	"a":                              "a:master+worker",
	"n[08-11]":                       "n08:master n09:worker n10:worker n11:worker",
	"192.0.2.[9-10]":                 "192.0.2.9:master 192.0.2.10:worker",
	"w1\nSpark-Master\nedge1\nw2":    "w1:worker Spark-Master:master edge1:edge w2:worker",
	"a\nb\nc edge":                   "a:master b:worker c:edge",
	"worker1\nworker2":               "worker1:master worker2:worker",
	"edgelab[1-3]":                   "edgelab1:master edgelab2:worker edgelab3:worker",
	"a.edge.example\nb.edge.example": "a.edge.example:master b.edge.example:worker",
	"master[1-3]\nw":                 "master1:master master2:master master3:worker w:worker",
	"a\nb MASTER\nc edge,worker":     "a:worker b:master c:worker+edge",
	"a master\na Workers\nb slave":   "a:master+worker b:worker",
	"a;master/edge\nb\tworker":       "a:master+edge b:worker",
	"sep=;\na;master\nb":             "a:master b:worker",
	"server master\nb":               "server:master b:worker",
	"Hostname\na\nb":                 "a:master b:worker",

	"127.0.0.1 localhost\n::1 localhost ip6-loopback\nfe00::0 ip6-localnet\nff02::1 ip6-allnodes\n127.0.1.1 a\n" +
		"192.0.2.1\ta.example a\n2001:db8::1 a.example\n192.0.2.2 b.example b worker2": "a.example=192.0.2.1:master b.example=192.0.2.2:worker",
	"192.0.2.2 slave1\n192.0.2.1 master":            "slave1=192.0.2.2:worker master=192.0.2.1:master",
	"192.0.2.2 worker\n192.0.2.1 master":            "192.0.2.2:worker 192.0.2.1:master",
	"n[1-2] 192.0.2.[9-10]":                         "n1=192.0.2.9:master n2=192.0.2.10:worker",
	"ops@n[1-2]:2222":                               "n1:master(ops@n1:2222) n2:worker(ops@n2:2222)",
	"CORP\\ops@a\nops@corp.example@192.0.2.2:22\nc": `a:master(CORP\ops@a:0) 192.0.2.2:worker(ops@corp.example@192.0.2.2:22) c:worker`,
	"a 127.0.0.1:2201":                              "a:master+worker(@127.0.0.1:2201)",

	"host\t\trole\nspark-node-01\tworker\nb\t\t\tmaster\nc":                              "spark-node-01:worker b:master c:worker",
	"hostname\tip\t\trole\na\t\t192.0.2.1\tmaster worker":                                "a=192.0.2.1:master+worker",
	"\thost\trole\n0\ta\tworker\n1\tb\tmaster":                                           "a:worker b:master",
	"\thost\trole\na\tworker\nb\tmaster":                                                 "a:worker b:master",
	"host\t\tuser\na\track1\t\nb\track2\tops":                                            "a:master b:worker(ops@b:0)",
	"host,role\na,master,edge\nb,worker":                                                 "a:master+edge b:worker",
	"Our hosts;;\n;;\nRole;IP Address;Host name\nEdge, Master;192.0.2.1;a\n;;\n;;b":      "a=192.0.2.1:master+edge b:worker",
	"Notes\tName\tUser\tPort\n\"two\nlines, #1\"\ta\tops\t2222\n\tb\t\t\n":               "a:master(ops@a:2222) b:worker",
	"\"name\",\"roles\"\n# a comment\n\"a\",\"master,edge\"\nb, worker # new, and large": "a:master+edge b:worker",
}

func TestListsThatAdminsHave(t *testing.T) {
	for text, want := range lists {
		if got, err := clusterFrom(t, text); got != want {
			t.Errorf("%q:\n got %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestBadListsNameEveryLine(t *testing.T) {
	for text, wants := range map[string][]string{
		"a wroker\nb\nc d\nn[9-1]\n192.0.2.256":  {"list:1:", `"worker"?`, "list:3:", "one host a line", "list:4:", "rising", "list:5:", "IPv4"},
		"192.0.2.1 master\n192.0.2.2 egde":       {"list:2:", `"edge"?`},
		"192.0.2.1 a wroker":                     {"list:1:", `"worker"?`},
		"192.0.2.1,a,rack":                       {"list:1:", "header row"},
		"a 192.0.2.1\nb 192.0.2.1":               {"list:2:", "line 1"},
		"a 192.0.2.1\nA 192.0.2.2":               {"list:2:", "line 1"},
		"n[1-3] 192.0.2.[1-2]":                   {"list:1:", "differ in number"},
		"n[1,3]":                                 {"list:1:", `"n[1,3]"`},
		"2001:db8::1 a":                          {"list:1:", "IPv4"},
		"# nothing\nlocalhost":                   {"no host", "--local"},
		"localhost:2201":                         {"list:1:", "loopback"},
		"ops:hidden@a\nb:99999":                  {"list:1:", "no password", "list:2:", "not a port"},
		"a master\nb master":                     {"list:2:", "one master too many", "no host is a worker"},
		"a worker":                               {"no host is a master"},
		"\nname,ip,role\n,,edge\nb,,wroker":      {"list:3:", "no name", "list:4:", `"worker"?`},
		"hostname\tip\t\trole\na\t\t192.0.2.1":   {"list:2:", "under no heading"},
		"\"#host\"\t\"#role\"\na\tmaster":        {"no name"},
		"name,host\na,b":                         {"list:1:", "mean the same"},
		"name,user\na,\"x\"\"\n[trust]\"":        {"list:2:", "account"},
		"a\x00":                                  {"list:1:", "not text"},
		"a[1-5000]\nb":                           {"list:2:", "5000"},
		"\n" + strings.Repeat("a ", maxListLine): {"list:2:", "2000 bytes"},
		strings.Repeat("\n", maxListLines) + "a": {"50000 lines"},
		"name,role":                              {"no host"},
		strings.Repeat("a b\n", 1000):            {"list:50:", "more problems"},
		strings.Repeat("a\n", maxListSize):       {"4.0 MiB"},
	} {
		_, err := clusterFrom(t, text)
		for _, want := range append(wants, "fix:") {
			if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("%.80q: want %q in: %v", text, want, err)
			}
		}
	}
}

// Whatever list is accepted gives a cluster.toml that loads, with as many hosts.
func FuzzList(f *testing.F) {
	for text := range lists {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := clusterFrom(t, text); err != nil && fault.CodeOf(err) != fault.CodeInput {
			t.Fatal(err)
		}
	})
}
