package firewall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/google/nftables"

	"ferry/internal/fault"
	"ferry/internal/node"
)

// listenerInterval is how often the listeners set is compared with the kernel's socket tables.
const listenerInterval = 2 * time.Second

// Keep installs the rules in a file, tells systemd so, and puts them back whenever something
// changes or removes them, as a site's "flush ruleset" does. The table stays when ctx ends.
func Keep(ctx context.Context, rulesFile string) error {
	var rules node.FirewallRules
	text, err := os.ReadFile(rulesFile)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &rules); err != nil {
		return fmt.Errorf("%s: %w", rulesFile, err)
	}
	uids, err := resolveUIDs(ctx, rules.Accounts)
	if err != nil {
		return err
	}
	events, err := watch()
	if err == nil {
		err = Install(rules, uids)
	}
	if err != nil {
		return fault.Failed("nftables is not usable on this host: %w", err).
			Fix(`load the nf_tables module; or close Ferry's ports with the site's firewall and write firewall = "site" in cluster.toml`)
	}
	own := installed()
	if _, err := daemon.SdNotify(false, daemon.SdNotifyReady); err != nil {
		return err
	}
	for ticks := time.Tick(listenerInterval); ; {
		// A reload can remove the set at any moment. Its event then restores the table.
		if err := syncListeners(uids); err != nil {
			log.Printf("cannot update the set of listening ports: %v", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		case _, open := <-events:
			if !open { // a large reload overran the socket
				events, err = watch()
			}
			if !Up() || !reflect.DeepEqual(installed(), own) {
				err = errors.Join(err, Install(rules, uids))
				own = installed()
			}
			if err != nil {
				return err
			}
		}
	}
}

func watch() (<-chan *nftables.MonitorEvents, error) {
	conn, err := nftables.New()
	if err != nil {
		return nil, err
	}
	// A monitor of deletions alone would drop the message that ends a transaction, and so report nothing.
	return conn.AddGenerationalMonitor(nftables.NewMonitor())
}
