const hoursToMidnight = ((12 + 24 - new Date().getUTCHours()) % 24) - 12;

/** A zone in which it is now about midnight, so that the morning's stop time and the night's end at noon are hours away. */
export const ZONE_AT_MIDNIGHT = `Etc/GMT${hoursToMidnight > 0 ? '-' : '+'}${Math.abs(hoursToMidnight)}`;
