package smoke

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"ferry/internal/health"
	"ferry/internal/helper"
)

const (
	cleanupTimeout = 20 * time.Second
	// taskLag is how long the folder must stay gone, since a task that outlives its driver would make it again.
	taskLag = time.Second
)

// removeFolder deletes what a job that was cut short has left in HDFS, even after an interrupt.
func (s *session) removeFolder(ctx context.Context, job string) {
	folder := s.folder(job)
	if folder == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	s.fleet.Revive(ctx, s.edge, new(helper.Programs)) // which may be the master too
	hdfs, err := health.ReadHDFS(ctx, s.fleet)
	for err == nil {
		time.Sleep(taskLag)
		files := health.WebHDFS(s.fleet.Find(hdfs.Active))
		if _, err = files.Stat(ctx, folder); err == nil {
			err = files.Delete(ctx, folder)
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		s.fleet.UI.Warnf("%s may be left in HDFS: %v", folder, err)
	}
}
