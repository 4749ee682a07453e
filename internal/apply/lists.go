package apply

import (
	"context"
	"fmt"
	"slices"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
)

// unreadLists finds the masters whose lists of hosts and groups have changed, each with the daemons
// that will go on running and so must be told. It is called before any starts.
func unreadLists(f *fleet.Fleet) map[*fleet.Member][]string {
	unread := map[*fleet.Member][]string{}
	for _, m := range f.Hosting(node.NameNode) {
		if m.ListsRead != m.State.Lists {
			unread[m] = slices.DeleteFunc([]string{node.NameNode, node.ResourceManager}, func(name string) bool {
				return m.Running[name] == "" || isStale(m, name)
			})
		}
	}
	return unread
}

func rereadLists(ctx context.Context, f *fleet.Fleet, unread map[*fleet.Member][]string) error {
	// Each request starts a JVM, so they go side by side. A leaving NodeManager finishes its containers first.
	const script = `bin=$1 namenode=$2 members=$3 jobs=(); shift 3
for daemon; do
  if [ "$daemon" = namenode ]; then
    for list in Nodes ServiceAcl UserToGroupsMappings; do "$bin/hdfs" dfsadmin "-D$members" -fs "$namenode" "-refresh$list" & jobs+=($!); done
  else
    "$bin/yarn" rmadmin -refreshNodes -g -1 -server & jobs+=($!)
    "$bin/yarn" rmadmin -refreshServiceAcl & jobs+=($!)
  fi
done
for job in "${jobs[@]}"; do wait "$job" || exit; done`
	return f.Each(func(_ int, m *fleet.Member) error {
		daemons, isUnread := unread[m]
		if !isUnread {
			return nil
		}
		if len(daemons) > 0 {
			namenode := fmt.Sprintf("hdfs://%s:%d", m.State.Address, m.State.Ports["namenode"])
			// Where that address is also a nameservice, this narrows it to the one NameNode.
			members := fmt.Sprintf("dfs.ha.namenodes.%s=nn%d", m.State.Address, m.State.MasterNumber)
			args := append([]string{"bash", "-c", script, "reread", f.Cluster.Prefix.Bin(), namenode, members}, daemons...)
			if _, err := runBeside(ctx, m, node.NameNode, "reading the lists of hosts and groups again", args...); err != nil {
				return err
			}
		}
		m.ListsRead = m.State.Lists
		return helper.Mark.Do(ctx, m.Helper, machine.Mark{Name: machine.ListsMark, Text: m.ListsRead})
	})
}
