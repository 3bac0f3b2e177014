"""Why a run did not succeed, in fixed words. A run's own `detail` can quote its buyer."""

from agents_runtime.core.outcome import StopReason

WORDS = {
    StopReason.STOPPED: "Stopped before the end",
    StopReason.CAP_REACHED: "Reached the buyer's cap",
    StopReason.TIME_LIMIT: "Ran out of time",
    StopReason.PROVIDER_DOWN: "The model's provider was down",
    StopReason.PROVIDER_REFUSED: "The model's provider refused",
    StopReason.SANDBOX_UNAVAILABLE: "The store had no sandbox",
    StopReason.PLATFORM_FAULT: "A fault of the store's",
    StopReason.CONTEXT_OVERFLOW: "A prompt was too long for the model",
    StopReason.UNUSABLE_REPLY: "A model's reply could not be used",
    StopReason.CHECK_FAILED: "One of the team's checks failed",
    StopReason.REVIEW_REJECTED: "The team's reviewer rejected the work",
    StopReason.ACCEPTANCE_FAILED: "One of the buyer's checks failed",
    StopReason.DELIVERY_FAULTY: "The store found a fault in the delivery",
    StopReason.FILE_CONFLICT: "Two steps wrote the same file",
    StopReason.TEMPLATE_ERROR: "An error in the team file",
    StopReason.LIMIT_REACHED: "Reached a limit of the team's or the store's",
    StopReason.GAVE_UP: "The team gave up",
}
