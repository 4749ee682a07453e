package main

import (
	"time"

	"ferry/internal/acceptance"
	"ferry/internal/apply"
	"ferry/internal/archive"
	"ferry/internal/outfile"
	"ferry/internal/term"
)

// pendingReport is an acceptance report whose file is open, so that a bad path stops the apply before it begins.
type pendingReport struct {
	path string
	file *outfile.File
	run  acceptance.Run
}

// startReport returns nil if no report was asked for.
func startReport(options *applyOptions, t target) (*pendingReport, error) {
	if options.report == "" {
		return nil, nil
	}
	inputs := []string{options.file, options.trust.Signers, options.trust.Revoked, t.Cluster.Trust.Signers, t.Cluster.Trust.Revoked}
	if t.path != "" {
		inputs = append(inputs, archive.Files(t.path, options.trust.Folders...)...)
	}
	if err := outfile.CheckDistinct(options.report, inputs...); err != nil {
		return nil, err
	}
	file, err := outfile.Create(options.report, acceptance.OutputKind, 0)
	if err != nil {
		return nil, err
	}
	return &pendingReport{options.report, file, acceptance.Run{Verified: t.verified, Reason: options.trail.reason, Started: time.Now(), Changes: map[string]string{}}}, nil
}

func (p *pendingReport) finish(ui *term.UI, result *apply.Result, outcome error) error {
	if p == nil {
		return nil
	}
	defer p.file.Discard()
	p.run.Plan, p.run.Checks, p.run.Smoke, p.run.Ended, p.run.Err = result.Plan, result.Checks, result.Smoke, time.Now(), outcome
	p.run.Secrets = result.Secrets
	for _, host := range result.Hosts {
		if result.Switched || result.Done {
			p.run.Changes[host.Name] = host.String()
		}
	}
	if err := acceptance.Write(p.file, p.run); err != nil {
		return err
	}
	if err := p.file.Commit(); err != nil {
		return err
	}
	ui.Stepf("Wrote %s", p.path)
	return nil
}
