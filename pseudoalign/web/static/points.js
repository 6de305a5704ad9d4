// Each dot of the map as one entry of a few typed arrays.

export class Points {
  constructor(columns) {
    const languages = (this.names = Object.keys(columns));
    const count = (this.count = languages.reduce((sum, lang) => sum + columns[lang].serials.length, 0));
    this.serials = new Float64Array(count);
    this.languages = new Uint16Array(count);
    this.topics = new Int16Array(count);
    this.days = new Int32Array(count);
    this.x = new Float32Array(count);
    this.y = new Float32Array(count);
    /** Whether each passes the filters. */
    this.shown = new Uint8Array(count).fill(1);
    this.shownCount = count;

    // In a fixed shuffled order, so that no language is painted over another.
    const order = new Uint32Array(count);
    for (let i = 0, seed = 1; i < count; i++) {
      seed = (seed * 48271) % 2147483647;
      const j = seed % (i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    let next = 0;
    languages.forEach((lang, language) => {
      const { serials, topics, days, x, y } = columns[lang];
      for (let row = 0; row < serials.length; row++) {
        const i = order[next++];
        this.serials[i] = serials[row];
        this.languages[i] = language;
        this.topics[i] = topics[row];
        this.days[i] = days[row];
        this.x[i] = x[row] ?? NaN;
        this.y[i] = y[row] ?? NaN;
      }
    });
  }

  /** Set `shown`, and count those on the map. `visible` has a flag for each language. */
  filter(visible, topic, [first, last]) {
    this.shownCount = 0;
    for (let i = 0; i < this.count; i++) {
      const passes = visible[this.languages[i]] && this.days[i] >= first && this.days[i] <= last;
      this.shownCount += this.shown[i] = passes && (topic === null || this.topics[i] === topic);
    }
  }
}
