// An ALSA device that behaves as hardware does where a sound server does not: it has
// one sample format, S24_LE, and its buffer overflows. Channel n, from 0, stays at n/16.
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <sys/timerfd.h>

static struct timespec began;

static int start(snd_pcm_ioplug_t *io) { return clock_gettime(CLOCK_MONOTONIC, &began); }

static int stop(snd_pcm_ioplug_t *io) { return 0; }

static snd_pcm_sframes_t pointer(snd_pcm_ioplug_t *io) {
	if (io->state != SND_PCM_STATE_RUNNING) return 0;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	snd_pcm_uframes_t captured = (now.tv_sec - began.tv_sec + (now.tv_nsec - began.tv_nsec) / 1e9) * io->rate;
	return captured - io->appl_ptr >= io->buffer_size ? -EPIPE : captured % io->buffer_size;
}

static snd_pcm_sframes_t transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas, snd_pcm_uframes_t offset, snd_pcm_uframes_t frames) {
	int32_t *samples = (int32_t *)areas->addr + offset * io->channels;
	for (size_t i = 0; i < frames * io->channels; i++) samples[i] = i % io->channels << 19;
	return frames;
}

static int revents(snd_pcm_ioplug_t *io, struct pollfd *fds, unsigned int count, unsigned short *events) {
	uint64_t ticks;
	*events = read(io->poll_fd, &ticks, sizeof ticks) > 0 ? POLLIN : 0;
	if (io->state == SND_PCM_STATE_XRUN) *events = POLLERR;
	return 0;
}

static const snd_pcm_ioplug_callback_t callbacks = {.start = start, .stop = stop, .pointer = pointer, .transfer = transfer, .poll_revents = revents};

SND_PCM_PLUGIN_DEFINE_FUNC(card) {
	snd_pcm_ioplug_t *io = calloc(1, sizeof *io);
	*io = (snd_pcm_ioplug_t){
		.version = SND_PCM_IOPLUG_VERSION, .name = "card", .callback = &callbacks,
		.poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK), .poll_events = POLLIN,
	};
	timerfd_settime(io->poll_fd, 0, &(struct itimerspec){{0, 5000000}, {0, 5000000}}, NULL);
	int err = snd_pcm_ioplug_create(io, name, stream, mode);
	if (err < 0) return err;
	snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_ACCESS, 2, (unsigned[]){SND_PCM_ACCESS_RW_INTERLEAVED, SND_PCM_ACCESS_MMAP_INTERLEAVED});
	snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_FORMAT, 1, (unsigned[]){SND_PCM_FORMAT_S24_LE});
	snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_CHANNELS, 8, 8);
	snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_RATE, 48000, 48000);
	snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 1024, 1 << 17);
	snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIODS, 2, 32);
	*pcmp = io->pcm;
	return 0;
}
SND_PCM_PLUGIN_SYMBOL(card);
