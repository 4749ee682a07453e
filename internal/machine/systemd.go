package machine

import (
	"context"
	"os"
	"strconv"
	"strings"

	"ferry/internal/node"
)

func hasSystemd() bool {
	_, err := os.Stat("/run/systemd/system")
	return err == nil
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := system(ctx, "systemctl", args...)
	return err
}

// systemdUnits runs services from Ferry's units, and ignores the site's own units with similar names.
type systemdUnits struct{ owns func(path string) bool }

func (s systemdUnits) hasUnit(name string) bool {
	path := node.UnitDir + "/" + node.UnitName(name)
	_, err := os.Stat(path)
	return err == nil && s.owns(path)
}

func (systemdUnits) start(ctx context.Context, service node.Service) error {
	return systemctl(ctx, "restart", node.UnitName(service.Name))
}

func (s systemdUnits) stop(ctx context.Context, name string) error {
	if !s.hasUnit(name) {
		return nil
	}
	return systemctl(ctx, "stop", node.UnitName(name))
}

func (s systemdUnits) processes(ctx context.Context) (map[string]int, error) {
	output, err := system(ctx, "systemctl", "show", "--property=Id,MainPID", node.UnitName("*"))
	pids := map[string]int{}
	for block := range strings.SplitSeq(output, "\n\n") {
		name, pid := "", 0
		for line := range strings.FieldsSeq(block) {
			if unit, found := strings.CutPrefix(line, "Id=ferry-"); found {
				name = strings.TrimSuffix(unit, ".service")
			} else if number, found := strings.CutPrefix(line, "MainPID="); found {
				pid, _ = strconv.Atoi(number)
			}
		}
		if pid != 0 && (s.hasUnit(name) || treeOf(pid) != "") {
			pids[name] = pid
		}
	}
	return pids, err
}
