package hosts

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// row is what one line of a host list says. Its name, address and via may hold ranges.
type row struct {
	line          int
	name, address string
	roles         []string
	aliases       []string
	// via is where SSH goes, if the line names a place besides the host itself.
	user, via, port string
}

var (
	loginParts = regexp.MustCompile(`^(?:(.+)@)?(.+?)(?::([0-9]+))?$`)
	loginUser  = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.@$\\-]*$`)
)

// splitLogin reads [user@]host[:port].
func splitLogin(word string) (user, host, port string) {
	parts := loginParts.FindStringSubmatch(word)
	if _, err := netip.ParseAddr(word); err == nil || parts == nil {
		return "", word, ""
	}
	return parts[1], parts[2], parts[3]
}

// isNumeric reports whether a word is meant as an IP address, even if it is mistyped.
func isNumeric(word string) bool {
	word = narrow(word, 0, 0)
	_, err := netip.ParseAddr(word)
	return err == nil || strings.Contains(word, ".") && strings.Trim(word, "0123456789.") == ""
}

// setHost takes a name or an address, perhaps as user@host:port.
func (r *row) setHost(word string) {
	user, host, port := splitLogin(word)
	r.user, r.port = cmp.Or(user, r.user), cmp.Or(port, r.port)
	if isNumeric(host) {
		r.address = host
	} else {
		r.name = host
	}
}

// host returns what cluster.toml calls the row's hosts.
func (r *row) host() string { return cmp.Or(r.name, r.address) }

// login returns the ssh key of a [[host]], or "" if it needs none.
func (r *row) login() string {
	if r.user+r.via+r.port == "" {
		return ""
	}
	login := cmp.Or(r.via, r.address, r.name)
	if r.user != "" {
		login = url.User(r.user).String() + "@" + login
	}
	return strings.TrimSuffix(login+":"+r.port, ":")
}

// isLocal reports whether the row is one of those that every /etc/hosts has.
func (r *row) isLocal() bool {
	name, _, _ := strings.Cut(strings.ToLower(r.name), ".")
	address, err := netip.ParseAddr(narrow(r.address, 0, 0))
	return name == "localhost" || name == "broadcasthost" || strings.HasPrefix(name, "ip6-") ||
		err == nil && (address.IsLoopback() || address.IsMulticast() || address.IsUnspecified())
}

// check reports what cluster.toml would not take. It never repeats a user, which may come with a password.
func (l *List) check(r *row) bool {
	count := rangeSize(r.host())
	port, _ := strconv.Atoi(cmp.Or(r.port, "22"))
	switch {
	case r.host() == "":
		l.problem(r.line, "the row has no name and no address").Fix("give it one, or remove it")
	case count == 0 || !isAddress(narrow(r.host(), 0, 0)) && r.name != "":
		l.problem(r.line, "%.80q is not a host name or a rising range of at most %d", r.host(), MaxHosts).Fix("write a name such as node01, or one range such as node[02-09]")
	case r.address != "" && rangeSize(r.address) != count, r.via != "" && rangeSize(r.via) != count:
		l.problem(r.line, "the names and the addresses differ in number").Fix("give one for each host, as in: node[02-09] 192.0.2.[2-9]")
	case r.address != "" && (!isAddress(narrow(r.address, 0, 0)) || !isAddress(narrow(r.address, count-1, count-1))):
		l.problem(r.line, "%.80q is not an IPv4 address", r.address).Fix("write four numbers from 0 to 255 without leading zeros, as in 192.0.2.1")
	case r.via != "" && !isAddress(narrow(r.via, count-1, count-1)):
		l.problem(r.line, "%.80q is not an SSH address", r.via).Fix("write HOST, USER@HOST or USER@HOST:PORT")
	case r.user != "" && !loginUser.MatchString(r.user):
		l.problem(r.line, "the user is not the name of an account").Fix("write USER@HOST, with no password; Ferry asks for one if it needs it")
	case port < 1 || port > 65535:
		l.problem(r.line, "%.80q is not a port", r.port).Fix("write a number from 1 to 65535")
	default:
		return true
	}
	return false
}
