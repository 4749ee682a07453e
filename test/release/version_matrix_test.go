//go:build matrix

package release

import "testing"

func TestAPlainGoBuildNamesItsCommit(t *testing.T) {
	o := newOrigin(t)
	clone := o.clone(t)
	// -buildvcs=auto is Go's default, which a user's settings may have changed; -trimpath only lets this use the build cache.
	const version = "CGO_ENABLED=0 go build -buildvcs=auto -trimpath -o bin/plain ./cmd/install; bin/plain --version"
	sh(t, clone, version).Expect(0, tag, o.commit)
	sh(t, clone, "git tag --delete $1; echo >>README.md; "+version, tag).Expect(0, o.commit+"+dirty")
}
