export {}; // PLACEHOLDER
