// Package firewall keeps one nftables table of Ferry's own. The table only ever drops connections
// to Ferry's ports and to the sockets of its service accounts, so SSH and the site's rules work as they did.
package firewall

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"

	"ferry/internal/node"
)

const (
	tcpFlagsOffset   = 13
	flagSYN, flagACK = 0x02, 0x10
	// batchBuffer lets one transaction hold the rules of the largest cluster.
	batchBuffer = 16 << 20
)

// endpoint holds the header offsets of a packet's source or destination.
type endpoint struct{ ipv4Offset, ipv6Offset, portOffset uint32 }

var source, destination = endpoint{12, 8, 0}, endpoint{16, 24, 2}

var (
	table = &nftables.Table{Family: nftables.TableFamilyINet, Name: "ferry"}
	input = &nftables.Chain{
		Table: table, Name: "input", Type: nftables.ChainTypeFilter,
		Hooknum: nftables.ChainHookInput, Priority: nftables.ChainPriorityRef(-10),
	}
	output = &nftables.Chain{
		Table: table, Name: "output", Type: nftables.ChainTypeFilter,
		Hooknum: nftables.ChainHookOutput, Priority: nftables.ChainPriorityRef(-10),
	}
	admit      = &nftables.Chain{Table: table, Name: "admit"}
	admitReply = &nftables.Chain{Table: table, Name: "admit_reply"}
	// listeners contains the ports on which the service accounts listen.
	listeners = &nftables.Set{Table: table, Name: "listeners", KeyType: nftables.TypeInetService}
)

// Up reports whether the table is in the kernel with rules in the chains that every release of Ferry installs.
func Up() bool { return len(getRules(input)) > 0 && len(getRules(admit)) > 0 }

// installed returns the rules of each chain.
func installed() [][][]expr.Any {
	return [][][]expr.Any{getRules(input), getRules(admit), getRules(output), getRules(admitReply)}
}

// getRules returns nil if the chain cannot be read.
func getRules(chain *nftables.Chain) (all [][]expr.Any) {
	conn, err := nftables.New()
	if err != nil {
		return nil
	}
	rules, _ := conn.GetRules(table, chain)
	for _, rule := range rules {
		all = append(all, rule.Exprs)
	}
	return all
}

// Install replaces the table in one transaction. uids are those of rules.Accounts.
//
// The kernel knows a listening socket's owner only on output, so a port of those accounts is closed from its
// first moment by dropping its SYN-ACK. A SYN cookie has no owner, so the listeners set closes it on input too.
func Install(rules node.FirewallRules, uids []uint32) error {
	conn, err := nftables.New(nftables.WithSockOptions(func(socket *netlink.Conn) error {
		return errors.Join(socket.SetReadBuffer(batchBuffer), socket.SetWriteBuffer(batchBuffer))
	}))
	if err != nil {
		return err
	}
	conn.AddTable(table) // so that there is one to delete
	conn.DelTable(table)
	conn.AddTable(table)
	for _, chain := range []*nftables.Chain{input, output, admit, admitReply} {
		conn.AddChain(chain)
	}
	if err := conn.AddSet(listeners, nil); err != nil {
		return err
	}
	add := func(chain *nftables.Chain, verdict *expr.Verdict, matches ...[]expr.Any) {
		conn.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: append(slices.Concat(matches...), verdict)})
	}
	accept, drop := &expr.Verdict{Kind: expr.VerdictAccept}, &expr.Verdict{Kind: expr.VerdictDrop}
	jumpTo := func(chain *nftables.Chain) *expr.Verdict {
		return &expr.Verdict{Kind: expr.VerdictJump, Chain: chain.Name}
	}
	addAdmission := func(chain *nftables.Chain, interfaceKey expr.MetaKey, client, server endpoint) {
		add(chain, accept, matchMeta(interfaceKey, []byte("lo\x00")))
		for _, network := range rules.Viewers {
			add(chain, accept, server.matchPorts(rules.ViewerPort, rules.ViewerPort), client.matchNetwork(network))
		}
		for _, network := range rules.Allowed {
			add(chain, accept, client.matchNetwork(network))
		}
		add(chain, drop)
	}
	addAdmission(admit, expr.MetaKeyIIFNAME, source, destination)
	addAdmission(admitReply, expr.MetaKeyOIFNAME, destination, source)
	for _, worker := range rules.Behind {
		add(input, drop, destination.matchPorts(rules.SchedulerPort, rules.SchedulerPort), source.matchNetwork(worker))
	}
	for _, ports := range rules.Ports {
		add(input, jumpTo(admit), destination.matchPorts(ports.First, ports.Last), matchHandshake(flagSYN))
	}
	add(input, jumpTo(admit), destination.loadPort(), []expr.Any{&expr.Lookup{SourceRegister: 1, SetName: listeners.Name, SetID: listeners.ID}}, matchHandshake(flagSYN))
	for _, uid := range uids {
		add(output, jumpTo(admitReply), matchTCP(), matchHandshake(flagSYN|flagACK), matchMeta(expr.MetaKeySKUID, binary.NativeEndian.AppendUint32(nil, uid)))
	}
	return conn.Flush()
}

// Remove deletes the table if it is there.
func Remove() error {
	conn, err := nftables.New()
	if err != nil {
		return err
	}
	conn.AddTable(table)
	conn.DelTable(table)
	return conn.Flush()
}

// matchHandshake matches a TCP packet with flags as its SYN and ACK bits. Filtering only the handshake
// needs no connection tracking, and spares all later packets the host list.
func matchHandshake(flags byte) []expr.Any {
	return []expr.Any{load(expr.PayloadBaseTransportHeader, tcpFlagsOffset, 1), masked([]byte{flagSYN | flagACK}), equals([]byte{flags})}
}

func matchMeta(key expr.MetaKey, value []byte) []expr.Any {
	return []expr.Any{&expr.Meta{Key: key, Register: 1}, equals(value)}
}

func matchTCP() []expr.Any { return matchMeta(expr.MetaKeyL4PROTO, []byte{unix.IPPROTO_TCP}) }

func encodePort(port int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(port)) }

func (e endpoint) loadPort() []expr.Any {
	return append(matchTCP(), load(expr.PayloadBaseTransportHeader, e.portOffset, 2))
}

func (e endpoint) matchPorts(first, last int) []expr.Any {
	return append(e.loadPort(), &expr.Range{Op: expr.CmpOpEq, Register: 1, FromData: encodePort(first), ToData: encodePort(last)})
}

func (e endpoint) matchNetwork(network netip.Prefix) []expr.Any {
	family, offset := byte(unix.NFPROTO_IPV4), e.ipv4Offset
	if network.Addr().Is6() {
		family, offset = unix.NFPROTO_IPV6, e.ipv6Offset
	}
	address := network.Addr().AsSlice()
	return []expr.Any{
		&expr.Meta{Key: expr.MetaKeyNFPROTO, Register: 1}, equals([]byte{family}),
		load(expr.PayloadBaseNetworkHeader, offset, uint32(len(address))),
		masked(net.CIDRMask(network.Bits(), network.Addr().BitLen())), equals(address),
	}
}

func load(base expr.PayloadBase, offset, length uint32) expr.Any {
	return &expr.Payload{DestRegister: 1, Base: base, Offset: offset, Len: length}
}

func masked(mask []byte) expr.Any {
	return &expr.Bitwise{SourceRegister: 1, DestRegister: 1, Len: uint32(len(mask)), Mask: mask, Xor: make([]byte, len(mask))}
}

func equals(data []byte) expr.Any { return &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: data} }
