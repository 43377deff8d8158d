package profile

const strimziGroup = "kafka.strimzi.io"

// finishKafkaUpgrade is needed because Strimzi moves these settings with Kafka's version only while they are unset.
const finishKafkaUpgrade = "If the resource sets spec.kafka.metadataVersion, or inter.broker.protocol.version in " +
	"spec.kafka.config, only now raise that to the new Kafka's, and wait again. After this there is no downgrade."
