package evidence

import (
	"bytes"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

var nonBase64 = regexp.MustCompile(`[^A-Za-z0-9+/]`)

// block is one armoured block.
type block struct {
	text    string
	packets []*packet.OpaquePacket
}

// readBlocks returns the blocks of blockType in data. Binary data is one block.
// Like gpg, and unlike armor.Decode, it accepts a block without its blank line or END line, and any line length.
func readBlocks(data []byte, blockType string) (blocks []block, err error) {
	begin, end := "-----BEGIN "+blockType+"-----", "-----END "+blockType+"-----"
	sections := strings.Split(string(data), begin)
	if len(sections) == 1 {
		var text strings.Builder
		encoder, err := armor.Encode(&text, blockType, nil)
		if err != nil {
			return nil, err
		}
		_, err = encoder.Write(data)
		err = errors.Join(err, encoder.Close())
		return []block{{text.String() + "\n", readPackets(data)}}, err
	}
	for i, section := range sections[1:] {
		// gpg disables the revocation certificate that it generates with each key by a leading colon.
		if strings.HasSuffix("\n"+sections[i], "\n:") {
			continue
		}
		body, _, _ := strings.Cut(section, end)
		blocks = append(blocks, block{strings.ToValidUTF8(begin+body+end, "?") + "\n", readPackets(decodeBody(body))})
	}
	return blocks, nil
}

// decodeBody skips the armour headers, and stops at the padding or the CRC, which RFC 9580 says to ignore.
func decodeBody(body string) []byte {
	var encoded strings.Builder
	for line := range strings.Lines(body) {
		if encoded.Len() == 0 && strings.Contains(line, ":") {
			continue
		}
		line, _, isLast := strings.Cut(line, "=")
		encoded.WriteString(nonBase64.ReplaceAllString(line, ""))
		if isLast {
			break
		}
	}
	// After an error, decoded has the bytes before it.
	decoded, _ := base64.RawStdEncoding.DecodeString(encoded.String())
	return decoded
}

// readPackets returns the packets up to the first framing error.
func readPackets(data []byte) (packets []*packet.OpaquePacket) {
	reader := packet.NewOpaqueReader(bytes.NewReader(data))
	for {
		next, err := reader.Next()
		if err != nil {
			return packets
		}
		packets = append(packets, next)
	}
}
