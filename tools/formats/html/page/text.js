// Figures as text, spelled as in the terminal report.
/* exported duration, threeDigits, grouped, countOf, percent, share */
'use strict';

const GROUPED = new Intl.NumberFormat('en-US');

/**
 * @param {number} amount
 * @param {string[]} units each a thousand of the one before
 */
function threeDigits(amount, units) {
  if (amount <= 0) return '0';
  let value = amount;
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return value.toFixed(Number(value < 99.95) + Number(value < 9.995)) + units[unit];
}

/** @param {number} ns */
function duration(ns) {
  return threeDigits(ns, ['ns', 'us', 'ms', 's']);
}

/** @param {number | null} count null if unknown */
function grouped(count) {
  return count === null ? '?' : GROUPED.format(count);
}

/** @param {number} count @param {string} one @param {string} many */
function countOf(count, one, many = `${one}s`) {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** @param {number} part @param {number} whole */
function share(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const value = 100 * share(part, whole);
  return value > 0 && value < 0.05 ? '<0.1%' : `${value.toFixed(1)}%`;
}
