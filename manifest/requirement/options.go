package requirement

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var (
	optionWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	hash       = regexp.MustCompile(`^(?:sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$`)
)

// lineOptions are pip's options on one line of a requirements file.
type lineOptions struct {
	requirements, constraints, editable, index string
	extraIndexes, findLinks, hashes            []string
	noBinary, onlyBinary, buildOptions         []string
	noIndex, prereleases, requireHashes        bool
}

func parseOptions(text string) (o lineOptions, err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&o.requirements, "requirement", "r", "", "")
	flags.StringVarP(&o.constraints, "constraint", "c", "", "")
	flags.StringVarP(&o.editable, "editable", "e", "", "")
	flags.StringVarP(&o.index, "index-url", "i", "", "")
	flags.StringArrayVar(&o.extraIndexes, "extra-index-url", nil, "")
	flags.StringArrayVarP(&o.findLinks, "find-links", "f", nil, "")
	flags.StringArrayVar(&o.hashes, "hash", nil, "")
	flags.BoolVar(&o.noIndex, "no-index", false, "")
	flags.BoolVar(&o.prereleases, "pre", false, "")
	flags.StringArrayVar(&o.noBinary, "no-binary", nil, "")
	flags.StringArrayVar(&o.onlyBinary, "only-binary", nil, "")
	flags.StringArrayVar(&o.buildOptions, "config-settings", nil, "")
	flags.StringArrayVar(&o.buildOptions, "global-option", nil, "")
	flags.BoolVar(&o.requireHashes, "require-hashes", false, "")
	// These change nothing where wheels are preferred and TLS is always verified.
	for _, name := range []string{"trusted-host", "use-feature"} {
		flags.String(name, "", "")
	}
	flags.Bool("prefer-binary", false, "")

	words := optionWord.FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	}
	if err := flags.Parse(words); err != nil {
		return o, err
	}
	if _, marker, found := strings.Cut(text, ";"); found && o.editable != "" { // uv export writes "-e PATH ; MARKER"
		o.editable = strings.TrimSuffix(o.editable, ";") + " ;" + marker
	} else if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected %q", flags.Arg(0))
	}
	for i, written := range o.hashes {
		if o.hashes[i] = strings.ToLower(written); !hash.MatchString(o.hashes[i]) {
			return o, fmt.Errorf("%q is not a SHA-256, SHA-384 or SHA-512 hash", written)
		}
	}
	return o, nil
}
