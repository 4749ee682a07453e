package cli

import (
	"fmt"

	"ferry/internal/archive"
	"ferry/internal/term"
	"ferry/verify"
	"ferry/verify/publishers"
)

// verdict is what verify, merge and repair say of a bundle that passed.
type verdict struct {
	identity
	Verified   bool               `json:"verified"`
	Artifacts  int                `json:"artifacts"`
	People     int                `json:"trusted_people"`
	Signatures []verify.Signature `json:"signatures"`
	Parity     *archive.Parity    `json:"parity,omitempty"`
	Publishers *publishers.Result `json:"publishers,omitempty"`
	// Parts and PartCount are set when only some parts were checked.
	Parts     []string `json:"parts,omitempty"`
	PartCount int      `json:"part_count,omitempty"`
}

func newVerdict(result *verify.Result) verdict {
	v := verdict{identity: identify(result.Bundle), Verified: true, People: result.People, Signatures: result.Signatures}
	for _, component := range result.Bundle.Release.Components {
		v.Artifacts += len(component.Artifacts)
	}
	return v
}

func (v verdict) rows() [][]string {
	rows := v.identity.rows()
	for _, s := range v.Signatures {
		if s.Trusted {
			rows = append(rows, []string{"Signed by", s.String()})
		} else {
			rows = append(rows, []string{"Ignored", s.String()})
		}
	}
	if v.Parity != nil {
		rows = append(rows, ParityRow(v.Parity))
	}
	return rows
}

// ParityRow states a parity file's budget.
func ParityRow(parity *archive.Parity) []string {
	return []string{"Parity", fmt.Sprintf("%s, %d%%: restores a lost run of up to %s", parity.Path, parity.Percent, term.Bytes(parity.Budget))}
}
