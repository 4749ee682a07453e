package output

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/rest"
)

// pieceSize is how much of a log is asked for at once. The worker holds each piece in its small heap.
const pieceSize = 4 << 20

// showExecutors gets the logs from the standalone workers, which keep them on their own disks.
func showExecutors(ctx context.Context, out io.Writer, site *jobs.Site, events *jobs.Events) (found bool, err error) {
	workers := site.Scheduler.Executors(ctx, events.Job.Application)
	maps.Copy(workers, events.Executors)
	var problems []error
	silent := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(workers)) {
		for _, stream := range []string{"stdout", "stderr"} {
			if worker := workers[id]; !silent[worker] {
				heading(out, fmt.Sprintf("executor %d on %s, %s", id, worker, stream))
				err := copyLog(ctx, out, fmt.Sprintf("http://%s/log/?appId=%s&executorId=%d&logType=%s", worker, events.Job.Application, id, stream))
				if err != nil {
					silent[worker] = true
					problems = append(problems, fault.Failed("the worker at %s gave no logs: %w", worker, err).Fix("try again when it runs"))
				}
			}
		}
	}
	return len(workers) > 0, errors.Join(problems...)
}

// copyLog reads a log, rolled files included. The worker starts each piece with a line that places it.
func copyLog(ctx context.Context, out io.Writer, url string) error {
	for offset := int64(0); ; {
		body, err := rest.Get(ctx, rest.Direct, fmt.Sprintf("%s&offset=%d&byteLength=%d", url, offset, pieceSize))
		if err != nil {
			return err
		}
		piece := bufio.NewReader(body)
		var start, end, total int64
		place, _ := piece.ReadSlice('\n')
		if _, err = fmt.Sscanf(string(place), "==== Bytes %d-%d of %d", &start, &end, &total); err != nil {
			err = fmt.Errorf("its answer starts with %.80q", place)
		} else if missing, _ := piece.Peek(1); total == 0 && len(missing) > 0 {
			_, err = fmt.Fprintln(out, "[the worker no longer has this log]")
		} else {
			_, err = io.Copy(out, piece)
		}
		_ = body.Close()
		if err != nil || end >= total || end <= offset {
			return err
		}
		offset = end
	}
}
