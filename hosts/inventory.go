package hosts

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"ferry/hosts/transport"
	"ferry/internal/content"
)

var (
	hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)
	// Memory comes in powers of two, whether people write 256G, 256GB or 256GiB.
	memorySize = regexp.MustCompile(`(?i)^([0-9]+(?:\.[0-9]+)?) ?([mgt])i?b?$`)
)

func (l *loader) hosts(cluster *Cluster, defaultDataRoot string) []*Host {
	if len(l.document.Hosts) == 0 {
		l.problem("host", "the cluster has no hosts").Fix("add a [[host]] section with a name and roles")
	}
	shared := l.overrides("config", l.document.Config)
	byRole := l.roleOverrides()
	var all []*Host
	taken := map[string]string{}
	for i, entry := range l.document.Hosts {
		key := fmt.Sprintf("host.%d.", i)
		common := Host{
			Roles:      l.roles(key+"roles", entry.Roles),
			DataRoots:  l.dataRoots(key+"data_dirs", entry.DataDirs, defaultDataRoot),
			Cores:      entry.Cores,
			Memory:     l.memory(key+"memory", string(entry.Memory)),
			Config:     shared,
			hasAddress: entry.Address != "",
		}
		if entry.Cores < 0 {
			l.problem(key+"cores", "cores is negative").Fix("remove it, and Ferry measures the host")
		}
		for _, role := range common.Roles {
			common.Config = common.Config.With(byRole[role])
		}
		common.Config = common.Config.With(l.overrides(key+"config", entry.Config))

		for _, identity := range l.identities(key, entry) {
			host := common
			host.Name, host.Address = identity.name, cmp.Or(identity.address, identity.name)
			host.SSH = l.endpoint(key+"ssh", cmp.Or(identity.ssh, host.Address), cluster.Root)
			for _, claim := range slices.Compact([]string{strings.ToLower(host.Name), strings.ToLower(host.Address)}) {
				if other, used := taken[claim]; used {
					l.problem(key+"name", "%s is already the name or address of host %s", claim, other).
						Fix("list each machine once, with all of its roles")
				}
				taken[claim] = host.Name
			}
			all = append(all, &host)
		}
		if len(all) > MaxHosts {
			l.problem(key+"name", "the cluster has more than %d hosts", MaxHosts).Fix("check the ranges in host names")
			break
		}
	}
	return all
}

type identity struct{ name, address, ssh string }

// identities expands an entry's ranges. Its address and ssh ranges go in step with its names.
func (l *loader) identities(key string, entry hostEntry) []identity {
	names := expand(entry.Name)
	if len(names) == 0 || !hostName.MatchString(names[0]) {
		l.problem(key+"name", "%q is not a host name or a rising range of at most %d", entry.Name, MaxHosts).
			Fix(`write a name such as "node01" or "node[02-09]"`)
		return nil
	}
	inStep := func(field, pattern string) []string {
		values := expand(pattern)
		if pattern != "" && len(values) == len(names) {
			return values
		}
		if pattern != "" {
			l.problem(key+field, "%s gives %d values for %d hosts", field, len(values), len(names)).
				Fix(`give one for each host, as in "192.0.2.[2-9]"`)
		}
		return make([]string, len(names))
	}
	addresses, logins := inStep("address", entry.Address), inStep("ssh", entry.SSH)
	var all []identity
	for i, name := range names {
		if address := addresses[i]; address != "" && !isAddress(address) {
			l.problem(key+"address", "%q is not an IPv4 address or a host name", address).
				Fix(`Hadoop needs IPv4; a port or another route for SSH goes in ssh = "host:port"`)
		}
		all = append(all, identity{name, addresses[i], logins[i]})
	}
	return all
}

func isAddress(text string) bool {
	if strings.Trim(text, "0123456789.") == "" {
		_, err := netip.ParseAddr(text)
		return err == nil
	}
	return hostName.MatchString(text)
}

// endpoint reads [user@]host[:port] on top of the [ssh] table.
func (l *loader) endpoint(key, login string, sudo bool) transport.Endpoint {
	defaults := l.document.SSH
	parsed, err := url.Parse("ssh://" + login)
	if err != nil || parsed.Hostname() == "" || parsed.Path != "" {
		l.problem(key, "%q is not an SSH address", login).Fix(`write "host", "host:port" or "user@host"`)
		return transport.Endpoint{}
	}
	port, _ := strconv.Atoi(parsed.Port())
	return transport.Endpoint{
		Host: parsed.Hostname(), Port: cmp.Or(port, defaults.Port), User: cmp.Or(parsed.User.Username(), defaults.User),
		Key: l.file.Path(defaults.Key), KnownHosts: l.file.Path(defaults.KnownHosts), Sudo: sudo,
	}
}

func (l *loader) roles(key string, written []string) []string {
	if len(written) == 0 {
		l.problem(key, "the host has no role").Fix(`add roles = ["worker"], or "master" or "edge"`)
	}
	var roles []string
	for _, role := range written {
		roles = append(roles, l.choice(key, role, content.Roles...))
	}
	return inUsualOrder(roles)
}

// inUsualOrder returns the known roles among some, once each.
func inUsualOrder(roles []string) []string {
	return slices.DeleteFunc(slices.Clone(content.Roles), func(role string) bool { return !slices.Contains(roles, role) })
}

func (l *loader) dataRoots(key string, folders []string, defaultRoot string) []string {
	if len(folders) == 0 {
		return []string{defaultRoot}
	}
	var roots []string
	for _, folder := range folders {
		root := l.hostPath(key, folder) + "/ferry"
		if slices.Contains(roots, root) {
			l.problem(key, "%s is listed twice", folder).Fix("list each disk once")
		}
		roots = append(roots, root)
	}
	return roots
}

func (l *loader) memory(key, text string) int64 {
	if text == "" {
		return 0
	}
	if parts := memorySize.FindStringSubmatch(text); parts != nil {
		if bytes, err := humanize.ParseBytes(parts[1] + parts[2] + "iB"); err == nil && bytes > 0 && bytes < 1<<50 {
			return int64(bytes)
		}
	}
	l.problem(key, "%q is not an amount of memory", text).Fix(`write it with a unit, as in "256GiB"`)
	return 0
}
