package mqtt

import "talkerd/config"

// Remote returns the way to the broker that a room file names.
func Remote(settings config.MQTT) Broker {
	return Broker{Address: settings.Broker, Username: settings.Username, Password: settings.Password, TLS: settings.TLS}
}
