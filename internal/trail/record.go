package trail

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"os/user"
	"slices"
	"strconv"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/verify"
)

const (
	// maxAttempts is far more than the admins who could write at one moment.
	maxAttempts = 20
	// revival is how long an interrupted command waits for new helpers, first on the masters and then on the rest.
	revival = 15 * time.Second
)

// Request is what an admin asked for.
type Request struct {
	// Line is the subcommand and its arguments, and Version the installer's.
	Line    []string
	Version string
	Reason  string
	// Verified is nil for a command that has no bundle.
	Verified *verify.Result
}

type recorder struct {
	*fleet.Fleet
	command  Command
	programs *helper.Programs
	locked   bool
}

// Record runs work and returns its error. It records the start when work takes the fleet's lock, which
// fails if no host can store that, and the end afterwards. Without the lock it records only a failure,
// or a success that lists changes, and only on hosts that know the cluster.
func Record(ctx context.Context, f *fleet.Fleet, request Request, work func() (changes []string, err error)) error {
	r := &recorder{Fleet: f, programs: new(helper.Programs), command: Command{
		ID: rand.Text(), Line: request.Line, Version: request.Version, Reason: request.Reason, Started: now(), Admin: ownAdmin(), Outcome: Started,
	}}
	if verified := request.Verified; verified != nil {
		bundle := verified.Bundle
		r.command.Bundle = &node.BundleID{Name: bundle.Release.Name, Version: bundle.Release.Version, Root: bundle.Root}
		r.command.Signers, r.programs.Bundle = verified.Signatures, bundle
	}
	// An interrupt must not cut an entry in half. A second one still ends the process.
	steady := context.WithoutCancel(ctx)
	f.OnLock = func(context.Context) error {
		err := r.write(steady, true)
		r.locked = err == nil
		return cmp.Or(err, ctx.Err())
	}
	changes, err := work()
	f.OnLock = nil
	if !r.locked && err == nil && len(changes) == 0 {
		return nil
	}
	r.end(ctx, changes, err)
	if err != nil {
		r.revive(steady)
	}
	if failure := r.write(steady, r.locked); failure != nil {
		f.UI.Warnf("the end of this command is not on record: %v", failure)
	}
	return err
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func ownAdmin() Admin {
	admin := Admin{Account: cmp.Or(os.Getenv("USER"), strconv.Itoa(os.Getuid())), SudoUser: os.Getenv("SUDO_USER")}
	if account, err := user.Current(); err == nil {
		admin.Account = account.Username
	}
	admin.Machine, _ = os.Hostname()
	return admin
}

func (r *recorder) end(ctx context.Context, changes []string, err error) {
	c := &r.command
	c.Ended, c.Changes, c.ExitCode = now(), changes, fault.CodeOf(err)
	switch {
	case err == nil:
		c.Outcome = Succeeded
	case ctx.Err() != nil || c.ExitCode == fault.CodeInterrupted:
		c.Outcome, c.ExitCode = Interrupted, fault.CodeInterrupted
	case r.locked:
		c.Outcome, c.Error = Failed, err.Error()
	default:
		c.Outcome, c.Error = Refused, err.Error()
	}
}

// revive takes the masters first, since before the first install each new helper must be sent again.
func (r *recorder) revive(ctx context.Context) {
	for _, keepers := range []bool{true, false} {
		var wave []*holder
		for _, m := range r.Members {
			if isKeeper(r.Fleet, m) == keepers {
				wave = append(wave, &holder{Member: m})
			}
		}
		limited, cancel := context.WithTimeout(ctx, revival)
		each(limited, wave, func(ctx context.Context, h *holder) error {
			r.Revive(ctx, h.Member, r.programs)
			return nil
		})
		cancel()
	}
}

// write records the command as it stands. It leaves blank hosts alone, unless everywhere is set.
func (r *recorder) write(ctx context.Context, everywhere bool) error {
	for range maxAttempts {
		v := look(ctx, r.Fleet)
		if !everywhere {
			if v.holders = v.where(func(h *holder) bool { return !h.blank() }); len(v.holders) == 0 {
				return nil
			}
		}
		failures, err := v.write(ctx, r.entry(v))
		if errors.Is(err, errOvertaken) {
			continue
		}
		if !r.locked && len(v.findings(v.best())) > 0 {
			r.UI.Warnf("the audit trail was tampered with or damaged; see 'ferry-install audit'")
		}
		if len(failures) > 0 {
			r.UI.Warnf("some hosts could not write to the audit trail, and will catch up:\n%v", blame(failures))
		}
		return err
	}
	return errOvertaken
}

func (r *recorder) entry(v *view) entry {
	var held []string // which this very command may have given the hosts
	for _, h := range v.holders {
		held = append(held, h.trail.Secret)
		if !slices.Contains(r.command.Logins, h.trail.Login) {
			r.command.Logins = append(r.command.Logins, h.trail.Login)
		}
	}
	r.command.Absent = slices.Sorted(maps.Keys(v.absent))
	return entry{Format: Format, Command: r.command.fit(r.Secrets(held...))}
}
