package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"talkerd/fusion"
	"talkerd/internal/output/journal"
)

const (
	// usualRange is how far back /api/turns looks unless it is told.
	usualRange = time.Hour
	// mostTurns bounds one answer, to about 2 MB.
	mostTurns = 10_000
)

// history is the answer of /api/turns.
type history struct {
	From  time.Time      `json:"from"`
	To    time.Time      `json:"to"`
	Turns []journal.Turn `json:"turns"`
	// Truncated says that the range has turns before the first of these.
	Truncated bool `json:"truncated"`
	// Speakers share the part of these turns that lies in the range.
	Speakers []fusion.Share `json:"speakers"`
}

func (d *Dashboard) serveTurns(w http.ResponseWriter, r *http.Request) {
	from, to, limit, err := readRange(r.URL.Query(), time.Now().UTC().Truncate(time.Millisecond))
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	turns, err := d.options.Journal.Turns(from, to, limit+1)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "the journal "+err.Error())
		return
	}
	h := history{From: from, To: to, Turns: append([]journal.Turn{}, turns[max(len(turns)-limit, 0):]...), Truncated: len(turns) > limit}
	h.Speakers = h.shares()
	answer(w, h)
}

func readRange(query url.Values, now time.Time) (from, to time.Time, limit int, err error) {
	if to, err = readTime(query, "to", now, now); err != nil {
		return from, to, 0, err
	}
	if from, err = readTime(query, "from", now, to.Add(-usualRange)); err != nil {
		return from, to, 0, err
	}
	if from.After(to) {
		return from, to, 0, errors.New("from is after to")
	}
	limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(mostTurns)))
	if err != nil || limit < 1 || limit > mostTurns {
		return from, to, 0, fmt.Errorf("limit is not a number from 1 to %d", mostTurns)
	}
	return from, to, limit, nil
}

// readTime reads a time, or a negative duration from now.
func readTime(query url.Values, key string, now, usual time.Time) (time.Time, error) {
	text := strings.ReplaceAll(query.Get(key), " ", "+") // An offset's + is seldom escaped.
	if text == "" {
		return usual, nil
	}
	if offset, err := time.ParseDuration(text); err == nil && offset < 0 {
		return now.Add(offset), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%s is not a time; write it like 2030-01-31T09:00:00Z, or like -15m for so long ago", key)
	}
	return at, nil
}

func (h history) shares() []fusion.Share {
	seconds, names := map[string]float64{}, map[string]string{}
	for _, turn := range h.Turns {
		outside := max(h.From.Sub(turn.Start), 0) + max(turn.End.Sub(h.To), 0)
		if within := turn.End.Sub(turn.Start) - outside; turn.Speaker != "" && within > 0 {
			seconds[turn.Speaker] += within.Seconds()
			names[turn.Speaker] = turn.Name
		}
	}
	return fusion.Shares(seconds, names)
}
