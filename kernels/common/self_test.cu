// The least that shows that NVRTC compiles for a card, and that the card runs code and reaches its memory.
//
// One thread writes one word. It includes no header, so it compiles quickly at every start.
__global__ void touch(int* word) { *word = 0; }
