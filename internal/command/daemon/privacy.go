package daemon

import (
	"talkerd/internal/output/mqtt"
	"talkerd/internal/output/privacy"
)

// obey moves the privacy switch as a message on enabled/set says.
func (d *daemon) obey(payload []byte) {
	if on, known := privacy.Parse(payload); known {
		d.privacy.Set(on)
	} else {
		d.log.Warn("ignored a message that is neither ON nor OFF", "topic", mqtt.SwitchTopic)
	}
}

// announceSwitch publishes the position. It is called while every device is closed.
func (d *daemon) announceSwitch(position privacy.Position) {
	d.position = position
	payload := privacy.Off
	if position.On {
		payload = privacy.On
	}
	if position.Fault != nil {
		d.log.Error("the privacy switch is "+payload, "reason", position.Fault)
	}
	d.metrics.Enabled.Set(oneIf(position.On))
	d.inspect(false)
	d.publisher.Retain(mqtt.EnabledTopic, []byte(payload))
}

// switchedOff is the condition of a source while the switch is off.
func (d *daemon) switchedOff() condition {
	if fault := d.position.Fault; fault != nil {
		return condition{disabled, "the privacy switch is off; " + fault.Error()}
	}
	return condition{disabled, "the privacy switch is off"}
}
