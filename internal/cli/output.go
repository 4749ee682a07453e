package cli

import (
	"ferry/internal/archive"
	"ferry/internal/outfile"
	"ferry/verify"
)

// checkOutput refuses an output that would replace a trust file or any file of the bundles.
func checkOutput(output string, policy verify.Policy, bundles ...string) error {
	inputs := []string{policy.Signers, policy.Revoked}
	for _, bundle := range bundles {
		inputs = append(inputs, archive.Files(bundle, policy.Folders...)...)
	}
	return outfile.CheckDistinct(output, inputs...)
}

// checkBundleOutput is checkOutput for an output that is itself a bundle.
func checkBundleOutput(output string, policy verify.Policy, bundles ...string) error {
	if err := checkOutput(output, policy, bundles...); err != nil {
		return err
	}
	return archive.CheckOutput(output, archive.Options{})
}

// createDocument starts a file about bundles, unless it would replace one of the command's inputs or a file of another kind.
func createDocument(path string, kind outfile.Kind, policy verify.Policy, bundles ...string) (*outfile.File, error) {
	if err := checkOutput(path, policy, bundles...); err != nil {
		return nil, err
	}
	return outfile.Create(path, kind, 0)
}
