// Package health asks a running cluster how it is.
package health

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/internal/rest"
)

// webAddress is the host:port of a daemon's web port, named as in the [ports] table.
func webAddress(m *fleet.Member, port string) string {
	return fmt.Sprintf("%s:%d", m.State.Address, m.State.Ports[port])
}

func pageURL(m *fleet.Member, port string) string { return "http://" + webAddress(m, port) }

// fromHost has a host's helper make requests, which carry no content.
type fromHost struct{ host *fleet.Member }

func (c fromHost) Do(request *http.Request) (*http.Response, error) {
	response, err := fleet.Ask(request.Context(), c.host, helper.HTTP, machine.Request{Method: request.Method, URL: request.URL.String()})
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: response.Status, Body: io.NopCloser(bytes.NewReader(response.Body))}, nil
}

// WebHDFS is a NameNode's namespace, as HDFS's superuser.
func WebHDFS(namenode *fleet.Member) *rest.HDFS {
	return &rest.HDFS{NameNodes: []string{webAddress(namenode, "namenode_web")}, User: node.GetShortName(namenode.State.Superuser), Via: fromHost{namenode}}
}

// getBean reads one JMX bean of a Hadoop daemon.
func getBean[Bean any](ctx context.Context, m *fleet.Member, port, name string) (bean Bean, err error) {
	var reply struct{ Beans []Bean }
	if err := rest.GetJSON(ctx, fromHost{m}, pageURL(m, port)+"/jmx?qry=Hadoop:"+name, &reply); err != nil {
		return bean, err
	}
	if len(reply.Beans) == 0 {
		return bean, fmt.Errorf("%s is still starting", pageURL(m, port))
	}
	return reply.Beans[0], nil
}
