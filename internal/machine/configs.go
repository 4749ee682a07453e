package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxConfigs bounds the text that ReadConfigs returns, whatever was put into a tree.
const maxConfigs = 8 << 20

// ReadConfigs returns the text of each file in some generated trees, by tree and then by path in the tree.
func (m *Machine) ReadConfigs(_ context.Context, trees []string) (map[string]map[string]string, error) {
	configs, room := map[string]map[string]string{}, int64(maxConfigs)
	for _, tree := range trees {
		top, texts := m.Prefix.Tree(filepath.Base(tree)), map[string]string{}
		configs[tree] = texts
		if err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			name := strings.TrimPrefix(path, top+"/")
			if info.Size() > room/2 {
				texts[name] = fmt.Sprintf("(%d bytes, too many to show)\n", info.Size())
				return nil
			}
			text, err := os.ReadFile(path)
			texts[name], room = string(text), room-info.Size()
			return err
		}); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return configs, nil
}
