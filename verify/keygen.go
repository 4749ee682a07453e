package verify

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	_ "embed" // for the recipe
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/crypto/ssh"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/internal/textfile"
)

//go:embed check-bundle.sh
var recipe []byte

var (
	recipeKind = outfile.NewMarkedKind("Ferry's check-bundle.sh", "#!/bin/sh", "# Checks a Ferry bundle ")
	trustKind  = outfile.Kind{Name: "an allowed_signers file", Matches: isTrustFile}
)

// isTrustFile accepts a text that has only comments, or at least one line with a public key.
func isTrustFile(file *os.File) bool {
	text, err := textfile.ReadFrom(file.Name(), file)
	onlyComments := true
	for _, line := range textfile.Lines(string(text)) {
		if signer, err := parseAllowedSigner(line); signer.key != nil || errors.Is(err, errBareKey) {
			return true
		}
		onlyComments = false
	}
	return err == nil && onlyComments
}

// KeyRequest describes a signing key to make.
type KeyRequest struct {
	Path string
	// Type is "ed25519", "ecdsa" or "rsa".
	Type string
	// Name is the signer's principal. If empty, one is made from the file's name and the key.
	Name       string
	Passphrase string
}

// NewKey tells what GenerateKey wrote.
type NewKey struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Private     string `json:"private_key"`
	Public      string `json:"public_key"`
	Trust       string `json:"allowed_signers"`
	Recipe      string `json:"recipe"`
	// AlsoTrusted describes the keys that the trust file listed before, and still does.
	AlsoTrusted []string `json:"also_trusted,omitempty"`
}

// UsualTrustFile is the name that GenerateKey gives the trust file.
const UsualTrustFile = "allowed_signers"

// notInName matches what allowed_signers would read as a pattern, a separator or a comment.
var notInName = regexp.MustCompile(`[\s\pC\pZ,"*?!#]`)

// GenerateKey writes a key pair, adds it to the allowed_signers file beside it, and puts the recipe
// there. It replaces no key.
func GenerateKey(request KeyRequest) (*NewKey, error) {
	dir := filepath.Dir(request.Path)
	made := &NewKey{
		Name: request.Name, Private: filepath.Clean(request.Path), Public: request.Path + ".pub",
		Trust: filepath.Join(dir, UsualTrustFile), Recipe: filepath.Join(dir, "check-bundle.sh"),
	}
	if notInName.MatchString(request.Name) {
		return nil, fault.Input("%q cannot name a signer", request.Name).Fix("use one word, such as builder@example.org")
	}
	if made.Private == made.Trust || made.Private == made.Recipe {
		return nil, fault.Input("%s is needed for a file beside the key", made.Private).Fix("give the key another name")
	}
	if err := errors.Join(recipeKind.CheckReplace(made.Recipe), trustKind.CheckReplace(made.Trust)); err != nil {
		return nil, err
	}
	private, public, err := newKeyPair(request)
	if err != nil {
		return nil, err
	}
	made.Fingerprint = ssh.FingerprintSHA256(public)
	if made.Name == "" {
		sum := sha256.Sum256(public.Marshal())
		made.Name = fmt.Sprintf("%s-%x", notInName.ReplaceAllString(filepath.Base(request.Path), "_"), sum[:4])
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	made.AlsoTrusted = describeSigners(made.Trust)
	return made, made.write(private, bytes.TrimSpace(ssh.MarshalAuthorizedKey(public)))
}

func newKeyPair(request KeyRequest) (private []byte, public ssh.PublicKey, err error) {
	var key crypto.Signer
	switch request.Type {
	case "ed25519":
		_, key, err = ed25519.GenerateKey(rand.Reader)
	case "ecdsa":
		key, err = ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	case "rsa":
		key, err = rsa.GenerateKey(rand.Reader, 3072)
	default:
		err = fault.Input("%q is not a type of key", request.Type).Fix("choose ed25519, ecdsa or rsa")
	}
	if err != nil {
		return nil, nil, err
	}
	var block *pem.Block
	if request.Passphrase == "" {
		block, err = ssh.MarshalPrivateKey(key, request.Name)
	} else {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, request.Name, []byte(request.Passphrase))
	}
	if err != nil {
		return nil, nil, err
	}
	public, err = ssh.NewPublicKey(key.Public())
	return pem.EncodeToMemory(block), public, err
}

func (k *NewKey) write(private, public []byte) (err error) {
	var created []string
	defer func() {
		if err != nil {
			for _, path := range created {
				_ = os.Remove(path)
			}
		}
	}()
	for _, f := range []struct {
		path string
		data []byte
		mode fs.FileMode
	}{{k.Private, private, 0o600}, {k.Public, fmt.Appendf(nil, "%s %s\n", public, k.Name), 0o644}} {
		if err := writeSynced(f.path, f.data, os.O_EXCL, f.mode); errors.Is(err, fs.ErrExist) && f.path == k.Public {
			return fault.Input("%s already exists, but its private half, %s, is not there", k.Public, k.Private).
				Fix("restore %s from a backup; if it is lost, choose another --out for a new key, and take the new %s inside", k.Private, k.Trust)
		} else if errors.Is(err, fs.ErrExist) {
			return fault.Input("%s already exists, and a key is never replaced", f.path).Fix("use that key, or choose another --out")
		} else if created = append(created, f.path); err != nil {
			return err
		}
	}
	if err := outfile.Write(k.Recipe, recipeKind, recipe); err != nil {
		return err
	}
	return addTrustLine(k.Trust, fmt.Appendf(nil, "%s namespaces=%q %s\n", k.Name, archive.Namespace, public))
}

// addTrustLine appends, so that the file keeps its owner and mode and no concurrent line is lost.
func addTrustLine(path string, line []byte) error {
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		line = append([]byte("\n"), line...)
	}
	// A file with a byte-order mark becomes plain UTF-8, which is all that ssh-keygen reads.
	if raw, _ := os.ReadFile(path); !bytes.HasPrefix(raw, text) {
		return outfile.Write(path, trustKind, slices.Concat(text, line))
	}
	return writeSynced(path, line, os.O_APPEND, 0o644)
}

func writeSynced(path string, data []byte, flag int, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}
