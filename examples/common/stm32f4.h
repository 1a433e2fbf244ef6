/* examples/common/stm32f4.h: the registers that the firmware and the board models use. */
#pragma once
#include <stdint.h>

/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
#define REG(address) (*(volatile uint32_t *)(address))

enum {
    IWDG_KR = 0x40003000,
    TIM1_CR1 = 0x40010000,
    TIM1_CCMR1 = 0x40010018,
    TIM1_CCMR2 = 0x4001001c,
    TIM1_CCER = 0x40010020,
    TIM1_ARR = 0x4001002c,
    TIM1_CCR1 = 0x40010034, /* the other channels follow */
    TIM1_BDTR = 0x40010044,
    USART1_SR = 0x40011000,
    USART1_DR = 0x40011004,
    USART1_BRR = 0x40011008,
    USART1_CR1 = 0x4001100c,
    ADC1_SR = 0x40012000,
    ADC1_CR2 = 0x40012008,
    ADC1_SQR3 = 0x40012034,
    ADC1_DR = 0x4001204c,
    SPI1_CR1 = 0x40013000,
    SPI1_SR = 0x40013008,
    SPI1_DR = 0x4001300c,
    EXTI_IMR = 0x40013c00,
    EXTI_RTSR = 0x40013c08,
    EXTI_PR = 0x40013c14,
    GPIOA_BSRR = 0x40020018,
    GPIOB_ODR = 0x40020414,
    RCC_AHB1ENR = 0x40023830,
    RCC_APB2ENR = 0x40023844,
};

enum {
    IWDG_START = 0xcccc,
    IWDG_RELOAD = 0xaaaa,
    USART_RXNE = 1 << 5,
    USART_TXE = 1 << 7,
    USART_RXNEIE = 1 << 5,
    USART_TXEIE = 1 << 7,
    USART_ENABLE = 1 << 13 | 1 << 3 | 1 << 2,
    ADC_EOC = 1 << 1,
    ADC_ON = 1 << 0,
    ADC_START = 1 << 30,
    SPI_RXNE = 1 << 0,
    RCC_GPIOA = 1 << 0,
    RCC_GPIOB = 1 << 1,
    RCC_TIM1 = 1 << 0,
    RCC_USART1 = 1 << 4,
    RCC_ADC1 = 1 << 8,
    RCC_SPI1 = 1 << 12,
};

enum { CLOCK_HZ = 16000000, BAUD_RATE = 115200 };
enum { IRQ_EXTI0 = 6, IRQ_USART1 = 37 };

#define SYST_CSR 0xe000e010U
#define SYST_RVR 0xe000e014U
#define SYST_CVR 0xe000e018U
#define NVIC_ISER 0xe000e100U
#define NVIC_IPR 0xe000e400U
#define SCB_ICSR 0xe000ed04U
#define SCB_AIRCR 0xe000ed0cU
#define SCB_SHPR3 0xe000ed20U

enum { SYST_RUN_WITH_INTERRUPT = 7, ICSR_PENDSVSET = 1 << 28, AIRCR_RESET_REQUEST = 0x05fa0004 };
