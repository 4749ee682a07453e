package health

import (
	"errors"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/node"
)

// Unreported reports the DataNodes that the NameNode does not hear from.
func (h *HDFS) Unreported(f *fleet.Fleet) error {
	var problems []error
	for _, m := range f.Hosting(node.DataNode) {
		if !slices.Contains(h.Live, m.State.Address) {
			problems = append(problems, m.Blame(fault.Failed("its DataNode does not report to the NameNode").
				Fix("read %s there", m.State.Service(node.DataNode).Log)))
		}
	}
	return errors.Join(problems...)
}

// Problems reports what keeps HDFS from serving in full.
func (h *HDFS) Problems(f *fleet.Fleet) error {
	remedy := "bring back every DataNode"
	switch {
	case !h.SafeMode:
		return h.Unreported(f)
	case h.AwaitsAdmin:
		remedy = "see that the master's name folder has space, then run 'hdfs dfsadmin -safemode leave' there as " + f.Find(h.Active).State.Superuser
	}
	return errors.Join(h.Unreported(f), fault.Failed("HDFS is in safe mode and takes no writes").Fix("%s", remedy))
}

// Problems reports the workers that cannot run tasks.
func (s *Scheduler) Problems(f *fleet.Fleet) error {
	var problems []error
	roster := f.Roster()
	for _, m := range Workers(f) {
		if roster[m.Name].Behind {
			continue
		}
		service := m.State.Service(node.SparkWorker)
		if service == nil {
			service = m.State.Service(node.NodeManager)
		}
		if report, unhealthy := s.Unhealthy[m.State.KnownAs]; unhealthy {
			problems = append(problems, m.Blame(fault.Failed("YARN finds it unhealthy: %s", report).Fix("free or replace those disks")))
		} else if !slices.Contains(s.Live, m.State.KnownAs) {
			problems = append(problems, m.Blame(fault.Failed("its %s is not registered with the master", service.Name).Fix("read %s there", service.Log)))
		}
	}
	return errors.Join(problems...)
}
