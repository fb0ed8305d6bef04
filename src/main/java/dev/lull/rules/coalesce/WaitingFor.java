package dev.lull.rules.coalesce;

/** The setting that keeps a window open although it is due. */
public enum WaitingFor {
  LIMIT,
  NOT_DURING
}
