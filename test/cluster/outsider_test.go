package cluster

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
	"ferry/test/lab"
)

// openPorts returns those of a host's ports that accept a connection from a node.
func openPorts(t *testing.T, from *lab.Node, address string, ports ...string) []string {
	t.Helper()
	script := `for port; do (timeout 2 bash -c "exec 3<>/dev/tcp/$0/$port" 2>/dev/null && echo "$port") & done; wait`
	return strings.Fields(harness.Run(t, from.Command(t.Context(), "bash", append([]string{"-c", script, address}, ports...)...)).OK().Stdout)
}

// listening returns every port that a host has open on an address other than loopback, SSH's aside.
func (s *site) listening(t *testing.T, host string) (ports []string) {
	t.Helper()
	for line := range strings.Lines(s.root(t, host, "cat /proc/net/tcp /proc/net/tcp6")) {
		fields := strings.Fields(line)
		address, port, _ := strings.Cut(fields[1], ":")
		number, _ := strconv.ParseInt(port, 16, 32)
		if fields[3] == "0A" && !strings.HasSuffix(address, "0100007F") && number != 22 {
			ports = append(ports, fmt.Sprint(number))
		}
	}
	return ports
}

// checkClosed tries every port that is in use, whatever it is for, while a job runs.
func (s *site) checkClosed(t *testing.T) {
	t.Helper()
	job := s.Host("edge").Login(t.Context(), "analyst", quickJVMs+`echo 'sc.range(4).count(); open("busy", "w"); import os, time
while os.path.exists("busy"): time.sleep(0.2)
' | PYSPARK_DRIVER_PYTHON_OPTS=-i pyspark`)
	must(t, job.Start())
	eventually(t, 5*time.Minute, func() (bool, any) {
		return s.root(t, "edge", "ls /home/analyst/busy 2>/dev/null || true") != "", "no job"
	})
	defer func() {
		s.root(t, "edge", "rm /home/analyst/busy")
		must(t, job.Wait())
	}()
	for i, host := range s.Hosts {
		ports := s.listening(t, host.Name)
		t.Logf("%s listens on %v", host.Name, ports)
		if insider := s.Hosts[(i+1)%len(s.Hosts)]; len(ports) == 0 || len(openPorts(t, insider.Node, host.Address, ports...)) != len(ports) {
			t.Errorf("%s cannot reach all of %v on %s", insider.Name, ports, host.Name)
		}
		for _, address := range []string{host.Address, host.Address6} {
			if open := openPorts(t, s.Outsider, address, append(ports, "22")...); strings.Join(open, " ") != "22" {
				t.Errorf("the outsider reaches %v on %s (%s), and should reach SSH alone", open, host.Name, address)
			}
		}
	}
}

func TestOutsidersReachNoPort(t *testing.T) { shared(t).checkClosed(t) }

// httpStatus is "000" where there was no answer.
func httpStatus(t *testing.T, from *lab.Node, method, url string) string {
	t.Helper()
	return harness.Run(t, from.Command(t.Context(), harness.NeedTool(t, "curl"),
		"--silent", "--noproxy", "*", "--connect-timeout", "1", "--output", "/dev/null", "--write-out", "%{http_code}", "--request", method, url)).Stdout
}

func TestOutsidersGetNoPageThatInsidersGet(t *testing.T) {
	c := shared(t)
	master, worker := "http://"+c.Host("master").Address, "http://"+c.Host("worker1").Address
	for purpose, request := range map[string]struct{ method, url, status string }{
		"list files":       {"GET", master + ":9870/webhdfs/v1/user?op=LISTSTATUS&user.name=ferry-hdfs", "200"},
		"write a file":     {"PUT", master + ":9870/webhdfs/v1/tmp/planted?op=CREATE&user.name=ferry-hdfs", "307"},
		"fetch the image":  {"GET", master + ":9870/imagetransfer?getimage=1&txid=latest", "200"},
		"kill a job":       {"POST", master + ":8080/app/kill/?id=none&terminate=true", "302"},
		"read job history": {"GET", master + ":18080/api/v1/applications", "200"},
		"read metrics":     {"GET", master + ":8080/metrics/master/prometheus/", "200"},
		"find job logs":    {"GET", worker + ":8081/json/", "200"},
		"use the REST API": {"GET", master + ":6066/v1/submissions/status/none", "000"},
	} {
		inside, outside := httpStatus(t, c.Host("edge").Node, request.method, request.url), httpStatus(t, c.Outsider, request.method, request.url)
		if inside != request.status || outside != "000" {
			t.Errorf("%s: the edge got %s and the outsider %s", purpose, inside, outside)
		}
	}
}

// startServer starts a command that runs until its standard input is closed.
func startServer(t *testing.T, server *exec.Cmd) (stop func()) {
	t.Helper()
	input, err := server.StdinPipe()
	must(t, err)
	must(t, server.Start())
	return func() { _, _ = input.Close(), server.Wait() }
}

func TestTheTableCoversIPv6(t *testing.T) {
	c := shared(t)
	edge := c.Host("edge")
	// The JVMs listen on IPv4 alone, so a stand-in takes a port inside Ferry's ranges and one outside.
	server := edge.Root(t.Context(), `exec /opt/ferry/current/bin/python -c 'import socket, sys
held = [socket.create_server(("::", port), family=socket.AF_INET6) for port in (7199, 7999)]
sys.stdin.read()'`)
	defer startServer(t, server)()
	eventually(t, time.Minute, func() (bool, any) {
		open := openPorts(t, c.Outsider, edge.Address6, "7199", "7999")
		return strings.Join(open, " ") == "7999", open
	})
}

func TestAPortOfAServiceAccountIsClosed(t *testing.T) {
	c := shared(t)
	worker := c.Host("worker1")
	server := worker.Root(t.Context(), `exec runuser -u ferry-spark -- /opt/ferry/current/bin/python -c 'import socket, sys
listener = socket.create_server(("", 9010))
sys.stdin.read()'`)
	defer startServer(t, server)()
	eventually(t, time.Minute, func() (bool, any) {
		return len(openPorts(t, c.Host("edge").Node, worker.Address, "9010")) == 1, "the edge cannot reach port 9010"
	})
	if open := openPorts(t, c.Outsider, worker.Address, "9010", "22"); strings.Join(open, " ") != "22" {
		t.Errorf("the outsider reaches %v, expected only 22", open)
	}
}

func TestTheTableReturnsAfterAFlush(t *testing.T) {
	c := shared(t)
	master := c.Host("master")
	flush := func() {
		harness.Run(t, master.Command(t.Context(), harness.NeedTool(t, "nft"), "flush", "ruleset")).OK()
	}
	for _, change := range []func(){flush, func() { c.root(t, "master", "nft insert rule inet ferry input accept") }} {
		change()
		eventually(t, 10*time.Second, func() (bool, any) {
			open := openPorts(t, c.Outsider, master.Address, "9870")
			return len(open) == 0, open
		})
	}

	c.root(t, "master", "systemctl stop ferry-firewall")
	flush()
	defer func() {
		c.install(t, "start").OK()
		if open := openPorts(t, c.Outsider, master.Address, "9870"); len(open) > 0 {
			t.Errorf("start left %v open", open)
		}
	}()
	c.install(t, "status").Expect(1, "master: Ferry's firewall table is absent")

	// With the table gone, the daemons' own defences still refuse an outsider who has the same software.
	spark := t.TempDir()
	must(t, os.CopyFS(spark+"/jars", os.DirFS(master.Path(c.root(t, "master", "readlink /opt/ferry/current/spark")+"/jars"))))
	java := func(classpath string, args ...string) harness.Result {
		return harness.Run(t, c.Outsider.Command(t.Context(), harness.NeedTool(t, "java"), append([]string{"-XX:TieredStopAtLevel=1", "-cp", classpath}, args...)...))
	}
	write(t, spark+"/core-site.xml", "<configuration/>")
	jars := spark + ":" + spark + "/jars/*"
	hdfs := "hdfs://" + net.JoinHostPort(master.Address, "8020")
	if result := java(jars, "org.apache.hadoop.fs.FsShell", "-ls", hdfs+"/"); result.Code == 0 || !strings.Contains(result.Stderr, "is not authorized") {
		t.Errorf("HDFS did not refuse the outsider: %s", result)
	}
	if result := java(jars, "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-Dspark.driver.host="+c.Outsider.Address, "org.apache.spark.deploy.Client",
		"kill", "spark://"+master.Address+":7077", "driver-0"); !strings.Contains(result.Stderr+result.Stdout, "Unknown challenge message") {
		t.Errorf("Spark did not demand its secret: %s", result)
	}
	joiner := c.Outsider.Command(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", jars, "org.apache.spark.deploy.worker.Worker",
		"--host", c.Outsider.Address, "--work-dir", t.TempDir(), "spark://"+master.Address+":7077")
	joiner.Env = append(os.Environ(), "SPARK_HOME="+spark, "SPARK_LOCAL_IP="+c.Outsider.Address)
	log, err := joiner.StderrPipe()
	must(t, err)
	must(t, joiner.Start())
	defer func() { _, _ = joiner.Process.Kill(), joiner.Wait() }()
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "Unknown challenge message"); {
		if !lines.Scan() || strings.Contains(lines.Text(), "Successfully registered") {
			t.Fatalf("the outsider's worker was not refused: %s", lines.Text())
		}
	}
}
