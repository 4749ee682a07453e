package maven

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"path/filepath"
	"regexp"
	"slices"
	"unicode/utf8"

	"deps.dev/util/maven"

	"ferry/internal/fault"
	"ferry/internal/pomfile"
)

// masterKey is the fixed passphrase under which Maven keeps the master password.
const masterKey = "settings.security"

// encrypted finds what 'mvn --encrypt-password' prints, which users may surround with a note.
var encrypted = regexp.MustCompile(`(?:^|[^\\$])\{([A-Za-z0-9+/]{40,}=*)\}`)

// password returns a password from the settings in plain text. The id names its owner in an error.
func password(id, setting maven.String) (string, error) {
	text := expandSetting(setting)
	if !encrypted.MatchString(text) {
		return text, nil
	}
	path := filepath.Join(pomfile.FindUserHome(), ".m2", "settings-security.xml")
	var security struct {
		Master     string       `xml:"master"`
		Relocation maven.String `xml:"relocation"`
	}
	err := pomfile.Read(path, &security)
	if err == nil && security.Relocation != "" {
		err = pomfile.Read(string(security.Relocation), &security)
	}
	if master, ok := decrypt(security.Master, masterKey); err == nil && ok {
		if plain, ok := decrypt(text, master); ok {
			return plain, nil
		}
	}
	return "", fault.Input("the password of %q in Maven's settings is encrypted, and %s does not open it", id, path).
		Fix("restore that file, or write the password as ${env.NAME} and set the variable")
}

// decrypt reads plexus-cipher's format: 8 bytes of salt, the length of a filler, AES-CBC blocks, and the filler.
func decrypt(text, passphrase string) (plain string, ok bool) {
	const saltSize = 8
	match := encrypted.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	raw, err := base64.StdEncoding.DecodeString(match[1])
	if err != nil {
		return "", false
	}
	size := len(raw) - saltSize - 1 - int(raw[saltSize])
	if size <= 0 || size%aes.BlockSize != 0 {
		return "", false
	}
	keyAndIV := sha256.Sum256(slices.Concat([]byte(passphrase), raw[:saltSize]))
	block, _ := aes.NewCipher(keyAndIV[:aes.BlockSize]) // the size is right
	body := raw[saltSize+1:][:size]
	cipher.NewCBCDecrypter(block, keyAndIV[aes.BlockSize:]).CryptBlocks(body, body)
	padding := int(body[size-1])
	if padding == 0 || padding > aes.BlockSize {
		return "", false
	}
	return string(body[:size-padding]), utf8.Valid(body[:size-padding])
}
