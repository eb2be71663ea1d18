// The colours that carry figures, in light and dark. The rest are in page.css.
/* exported isDark, neutralColour, categoryColour, heatColour, countColour, changeColour, ramp */
'use strict';

// Neighbours differ in more than red against green.
const CATEGORY_HUES = [28, 208, 150, 282, 352, 54, 182, 92, 244, 318];

function isDark() {
  return document.documentElement.dataset.theme === 'dark';
}

/**
 * Every strength leaves the page's text colour readable on it.
 * @param {number} hue
 * @param {number} strength from 0, which is neutral, to 1
 */
function tint(hue, strength) {
  const root = Math.sqrt(strength);
  return isDark() ? `hsl(${hue}, ${78 * root}%, ${24 + 14 * strength}%)` :
                    `hsl(${hue}, ${Math.min(95, 115 * root)}%, ${90 - 26 * strength}%)`;
}

function neutralColour() {
  return tint(0, 0);
}

/** @param {number} rank @param {number} variant any integer, to tell neighbours apart */
function categoryColour(rank, variant = 2) {
  const lap = Math.floor(rank / CATEGORY_HUES.length);
  const hue = CATEGORY_HUES[rank % CATEGORY_HUES.length] + 13 * lap;
  return tint(hue, 0.5 + 0.06 * (variant % 5));
}

/** @param {number} level from 0 to 1 */
function heatColour(level) {
  return tint(48 - 42 * level, 0.04 + 0.96 * level);
}

/** @param {number} level from 0 to 1 */
function countColour(level) {
  return tint(185 + 95 * level, 0.15 + 0.5 * level);
}

/** @param {number} level from -1, which is gone, to 1, which is new */
function changeColour(level) {
  return tint(level > 0 ? 6 : 212, Math.abs(level));
}

/**
 * A CSS gradient.
 * @param {(level: number) => string} colour
 */
function ramp(colour) {
  return `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(colour).join()})`;
}
