package machine

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	"ferry/internal/node"
)

// RelayPort is where a host listens for its peers.
type RelayPort struct {
	// Address is the host's in cluster.toml, and so may be a name.
	Address string
	Port    int
}

// Listen listens on the one address of this host that the name stands for, or else on its only address.
func (p RelayPort) Listen(ctx context.Context) (net.Listener, error) {
	address := p.Address
	if net.ParseIP(address) == nil {
		var facts node.Facts
		if err := describeAddresses(ctx, []string{address}, &facts); err != nil {
			return nil, err
		}
		own := facts.Addresses
		if len(own) > 1 {
			own = slices.DeleteFunc(own, func(ip string) bool { return !slices.Contains(facts.Resolved[address], ip) })
		}
		if len(own) != 1 {
			return nil, fmt.Errorf("the name %s does not tell which of its addresses to use; set address in cluster.toml", address)
		}
		address = own[0]
	}
	return new(net.ListenConfig).Listen(ctx, "tcp4", net.JoinHostPort(address, strconv.Itoa(p.Port)))
}
